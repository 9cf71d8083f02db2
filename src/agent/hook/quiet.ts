// The hook's quick path, which runs after every tool call. It loads nothing but this, and reads the memo, a few files'
// times and the transcript's last records. Any doubt goes to the full look in `answer.ts`.
import { statSync } from 'node:fs';
import { stampNow } from '../../base/stamp';
import { claudeCode } from '../../context/claude-code';
import { codex } from '../../context/codex';
import { emptyReading, isPast } from '../../context/reading';
import { findLast } from '../../context/records';
import type { HookCall } from './call';
import { readMemo, type Gauge, type Memo } from './memo';

/** Only the agents that have hooks, since loading the others would slow each call. */
const AGENTS = { 'claude-code': claudeCode, codex };
/** No more than this is searched for a compaction. The full look then records the transcript's new size. */
const MOST_BYTES = 8 * 1024 * 1024;

export async function isQuiet(call: HookCall): Promise<boolean> {
  if (call.moment === 'start' || call.moment === 'compact' || call.moment === 'end') return false;
  const memo = readMemo(call);
  if (memo?.cwd !== call.cwd || memo.transcript !== call.transcript) return false;
  if (memo.stamp !== stampNow(memo.inputs)) return false;
  if (memo.gauge && call.transcript && !(await needsNoNotice(call, call.transcript, memo.gauge))) return false;
  return call.moment !== 'stop' || isTreeUnchanged(memo);
}

async function isTreeUnchanged({ tree, root }: Memo): Promise<boolean> {
  if (!tree) return true;
  // Starting a process needs modules that the other moments should not pay for.
  const { stampTree } = await import('../../git/tree-stamp');
  return tree.stamp !== undefined && tree.stamp === stampTree(tree.top, root)?.value;
}

async function needsNoNotice({ moment }: HookCall, transcript: string, gauge: Gauge): Promise<boolean> {
  const { model, window, settledAt } = gauge;
  const agent = AGENTS[gauge.agent];
  const reading = { ...emptyReading(), model };
  // Every record has a brace, so this goes back through all of them to the last that counts tokens.
  await findLast(transcript, '{', (record) => {
    agent.meter(reading, record);
    return reading.tokens !== null || reading.compaction !== null || reading.model !== model || undefined;
  });
  if (reading.model !== model || (reading.reported && reading.reported.size !== window)) return false;
  if (reading.tokens === null || window === null) return true;
  if (!isPast(reading.tokens, window, agent.percent(reading.tokens, window), gauge.handoffAt)) return true;
  const { size } = statSync(transcript);
  if (moment === 'stop' || settledAt === undefined || settledAt > size || size - settledAt > MOST_BYTES) return false;
  // A compaction arms the notice again.
  return !(await findLast(transcript, agent.compactionMark, () => true, { from: settledAt }));
}
