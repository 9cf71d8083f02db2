// The hook's quick path, which runs after every tool call. It reads only the cache, a few file times and the last
// records of the transcript. If anything may have changed, the slow path in `answer.ts` runs.
import { HOOKS } from '../../adapters/registry';
import { checksum } from '../../base/checksum';
import { stampSync } from '../../base/stamp';
import { readHookCache, type HookCache, type UsageSnapshot } from './cache';
import { hasLostBrief, type HookCall } from './call';

export async function isQuiet(call: HookCall): Promise<boolean> {
  if (call.moment !== 'prompt' && call.moment !== 'tool' && call.moment !== 'stop') return false;
  const cache = readHookCache(call);
  if (cache?.cwd !== call.cwd || cache.transcript !== call.transcript) return false;
  if (cache.stamp !== stampSync(cache.inputs) || (await hasLostBrief(call))) return false;
  if (cache.usage && call.transcript && !(await needsNoNotice(call, call.transcript, cache.usage))) return false;
  return call.moment !== 'stop' || isTreeUnchanged(cache);
}

async function isTreeUnchanged({ tree, root }: HookCache): Promise<boolean> {
  if (!tree) return true;
  if (tree.listing && tree.listing.stamp === checksum(stampSync(tree.listing.entries))) return true;
  // Loaded lazily, because the modules that start a process would slow the other events.
  const { stampTree } = await import('../../git/tree-stamp');
  return tree.stamp !== undefined && tree.stamp === stampTree(tree.top, root)?.value;
}

async function needsNoNotice({ moment }: HookCall, transcript: string, usage: UsageSnapshot): Promise<boolean> {
  const { model, reported, compaction, dueAt, settledAt } = usage;
  const glance = HOOKS.find(({ agent }) => agent === usage.agent)?.glance;
  const reading = await glance?.latest(transcript, model);
  if (!glance || reading?.model !== model || (reading.reported && reading.reported.size !== reported)) return false;
  // A compaction may show that the window is smaller.
  if (reading.compaction !== null && reading.compaction !== compaction) return false;
  if (reading.tokens === null || dueAt === null || reading.tokens < dueAt) return true;
  // After a compaction, the notice is due again.
  return moment !== 'stop' && settledAt !== undefined && !(await glance.mayHaveCompacted(transcript, settledAt));
}
