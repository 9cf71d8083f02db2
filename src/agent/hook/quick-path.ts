// The hook's quick path, which runs after every tool call. It reads only the cache, a few file times and the last
// records of the transcript. If anything may have changed, the slow path in `answer.ts` runs.
import { statSync } from 'node:fs';
import { stampSync } from '../../base/stamp';
import { claudeCode } from '../../context/claude-code';
import { codex } from '../../context/codex';
import { emptyReading, isPastThreshold } from '../../context/reading';
import { findLast } from '../../context/transcript-files';
import { readHookCache, type HookCache, type UsageSnapshot } from './cache';
import type { HookCall } from './call';

/** Only the agents that have hooks, since loading the others would slow each call. */
const AGENTS = { 'claude-code': claudeCode, codex };
/** The most to search for a compaction. Beyond it, the slow path runs and records the transcript's new size. */
const MOST_BYTES = 8 * 1024 * 1024;

export async function isQuiet(call: HookCall): Promise<boolean> {
  if (call.moment === 'start' || call.moment === 'compact' || call.moment === 'end') return false;
  const cache = readHookCache(call);
  if (cache?.cwd !== call.cwd || cache.transcript !== call.transcript) return false;
  if (cache.stamp !== stampSync(cache.inputs)) return false;
  if (cache.usage && call.transcript && !(await needsNoNotice(call, call.transcript, cache.usage))) return false;
  return call.moment !== 'stop' || isTreeUnchanged(cache);
}

async function isTreeUnchanged({ tree, root }: HookCache): Promise<boolean> {
  if (!tree) return true;
  // Loaded lazily, because the modules that start a process would slow the other events.
  const { stampTree } = await import('../../git/tree-stamp');
  return tree.stamp !== undefined && tree.stamp === stampTree(tree.top, root)?.value;
}

async function needsNoNotice({ moment }: HookCall, transcript: string, usage: UsageSnapshot): Promise<boolean> {
  const { model, window, settledAt } = usage;
  const agent = AGENTS[usage.agent];
  const reading = { ...emptyReading(), model };
  // Every record contains a brace, so this visits all of them, from the end to the last token count.
  await findLast(transcript, '{', (record) => {
    agent.meter(reading, record);
    return reading.tokens !== null || reading.compaction !== null || reading.model !== model || undefined;
  });
  if (reading.model !== model || (reading.reported && reading.reported.size !== window)) return false;
  if (reading.tokens === null || window === null) return true;
  if (!isPastThreshold(reading.tokens, window, agent.percent(reading.tokens, window), usage.handoffAt)) return true;
  const { size } = statSync(transcript);
  if (moment === 'stop' || settledAt === undefined || settledAt > size || size - settledAt > MOST_BYTES) return false;
  // After a compaction, the notice is due again.
  return !(await findLast(transcript, agent.compactionMark, () => true, { from: settledAt }));
}
