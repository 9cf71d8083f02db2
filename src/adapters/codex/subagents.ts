// Finds the rollouts of a session's subagents. A rollout names the threads that it started, so no other one is opened.
import { ifExists } from '../../base/errors';
import { arrayAt, at, stringAt } from '../../base/json';
import { statOf } from '../common/files';
import type { Segment } from '../common/transcript/appended';
import { findLast } from '../common/transcript/json-lines';
import { rolloutsOfThreads } from './rollouts';

/** As far back as a conversation is read. */
const MOST_BYTES = 64 * 1024 * 1024;

/** Includes the subagents that those started in turn. */
export async function subagentsOf(segments: readonly Segment[]): Promise<string[]> {
  const found = new Set<string>();
  const pending = [...segments];
  for (const segment of pending) {
    for (const file of rolloutsOfThreads(segment.file, await threadsStartedIn(segment))) {
      if (!found.has(file)) pending.push({ file, end: Infinity });
      found.add(file);
    }
  }
  return [...found];
}

async function threadsStartedIn({ file, end }: Segment): Promise<string[]> {
  const ids: unknown[] = [];
  const collect = (record: unknown): undefined => void ids.unshift(...threadsStartedBy(at(record, 'payload')));
  const to = Math.min(end, statOf(file)?.size ?? 0);
  await ifExists(findLast(file, '_thread_id', collect, { from: Math.max(0, to - MOST_BYTES), to }));
  return ids.filter((id) => typeof id === 'string');
}

/** Each generation of Codex's tools for subagents has an event of its own. */
function threadsStartedBy(event: unknown): unknown[] {
  const item = at(event, 'item') ?? event;
  if (stringAt(item, 'kind') === 'started') return [at(item, 'agent_thread_id')];
  return stringAt(item, 'tool') === 'spawn_agent' ? arrayAt(item, 'receiver_thread_ids') : [at(item, 'new_thread_id')];
}
