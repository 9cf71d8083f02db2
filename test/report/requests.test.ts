import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { AgentId } from '../../src/adapters/agent';
import { agentById } from '../../src/adapters/registry';
import { RequestLog, totalTokens } from '../../src/report/requests';
import { CHECKOUT } from '../support/project';
import { scratchFolder } from '../support/scratch';

const FIXTURES = path.join(CHECKOUT, 'test/fixtures/transcripts');

async function processed(agent: AgentId, file: string) {
  const log = new RequestLog();
  await agentById(agent).sessions.transcript.read(file, (step) => (log.add(step), []));
  return totalTokens(log.all().map(({ tokens }) => tokens));
}

describe('the tokens that a real agent’s transcript shows as processed', () => {
  const cases: [AgentId, string, number | null][] = [
    ['claude-code', 'claude/plain.jsonl', 18_003 + 24_005 + 40_004 + 90_006 + 124_007],
    ['claude-code', 'claude/iterations.jsonl', 18_003 + 81_002 + 83_002],
    ['claude-code', 'claude/zero-usage.jsonl', null],
    // Both are Codex's own lifetime sums.
    ['codex', 'codex/plain.jsonl', 269_000],
    ['codex', 'codex/compact-manual-then-turn.jsonl', 327_500],
    ['gemini-cli', 'gemini/compressed.jsonl', 12_000 + 600_000 + 600_000 + 41_000],
    ['opencode', 'opencode/session.jsonl', 385_320],
    ['copilot-cli', 'copilot-cli/resumed.jsonl', 617_500],
    ['cline', 'cline/1798775484505_0bu1d/1798775484505_0bu1d.messages.json', 273_000],
  ];
  for (const [agent, name, tokens] of cases) {
    it(`are ${tokens} in ${name}`, async () => assert.equal(await processed(agent, path.join(FIXTURES, name)), tokens));
  }

  it('are the same in a Codex rollout that has only the older counts', async () => {
    const lines = readFileSync(path.join(FIXTURES, 'codex/compact-manual-then-turn.jsonl'), 'utf8').split('\n');
    const file = path.join(scratchFolder(), 'rollout.jsonl');
    writeFileSync(file, lines.filter((line) => !line.includes('"type":"token_usage_record"')).join('\n'));
    assert.equal(await processed('codex', file), 327_500);
  });
});
