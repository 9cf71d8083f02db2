import assert from 'node:assert/strict';
import path from 'node:path';
import { readActivity } from '../../src/context/activity';
import { readSession } from '../../src/context/session-finder';
import expectations from '../fixtures/transcripts/expected.json';
import { CHECKOUT, folderWith } from '../support/project';

const fixture = (name: string) => path.join(CHECKOUT, 'test', 'fixtures', 'transcripts', name);

describe('transcripts recorded from the real agents', () => {
  for (const [name, expected] of Object.entries<{
    tokens: number | null;
    model: string;
    modelWindow: number | null;
    cli?: { contextMax?: number; percentLeft?: number };
  }>(expectations)) {
    it(`${name} reads as the agent's own meter does`, () => {
      const project = folderWith();
      if (name.includes('1m-disabled')) project.env.CLAUDE_CODE_DISABLE_1M_CONTEXT = '1';
      const { sessions } = project.json('context', '--transcript', fixture(name));
      if (expected.tokens === null) {
        assert.deepEqual(sessions, []);
        return;
      }
      const [{ tokens, window, model, percent, estimated }] = sessions;
      assert.deepEqual(
        { tokens, window, model },
        { tokens: expected.tokens, window: expected.cli?.contextMax ?? expected.modelWindow, model: expected.model },
      );
      assert.equal(estimated, name.endsWith('compact-manual.jsonl'));
      if (expected.cli?.percentLeft !== undefined) assert.equal(percent, 100 - expected.cli.percentLeft);
      if (name.startsWith('claude')) assert.equal(percent, Math.round((100 * tokens) / window));
    });
  }

  const activityOf = async (name: string) =>
    readActivity((await readSession(fixture(name))) ?? assert.fail(), '/home/dev/shop-api');

  it("give Claude Code's last request, edits, last words and turns", async () => {
    const { calls, digest, ...activity } = await activityOf('claude/plain.jsonl');
    const { requests, lastWords, openTasks } = digest;
    assert.match(calls[1] ?? '', /^Bash\ncommand: git status/);
    assert.deepEqual(
      { ...activity, request: requests.at(-1), lastWords, openTasks },
      {
        began: 1798185883303,
        turns: [
          { from: 1798185883359, to: 1798185883532, hasCalls: true },
          { from: 1798185883763, to: 1798185883868, hasCalls: true },
        ],
        request: 'Now plan checkout',
        edited: ['basket.js'],
        lastWords: 'Checkout planned.',
        openTasks: [],
      },
    );
  });

  it("give Codex's edits, and pass over a mere 'Go on'", async () => {
    assert.deepEqual((await activityOf('codex/plain.jsonl')).edited, ['codex-cart.js']);
    assert.equal((await activityOf('codex/compact-manual-then-turn.jsonl')).digest.requests.at(-1), 'Plan checkout');
  });

  it('give the open tasks of both task tools', async () => {
    for (const name of ['tasks', 'todowrite']) {
      assert.deepEqual((await activityOf(`claude/${name}.jsonl`)).digest.openTasks, ['Add checkout']);
    }
  });

  it("never take a compaction's summary or an API error for someone's words", async () => {
    assert.equal((await activityOf('claude/compact-manual.jsonl')).digest.requests.at(-1), 'Read the README');
    assert.doesNotMatch((await activityOf('claude/api-error.jsonl')).digest.lastWords ?? '', /error/i);
  });
});
