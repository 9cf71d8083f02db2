// The relays that happened, and how to tell one from the compaction that a transcript records for it.
import { groupBy } from '../base/aggregate';
import type { JournalEvent } from '../journal/events';
import { DEFAULT_TASK } from '../notes/task/files';

export interface Relay {
  /** The id of its handoff's event. */
  handoff: string;
  /** When the fresh context began. */
  time: number;
  from: string;
  to: string | undefined;
  /** Undefined if the journal has lost the handoff. */
  task: string | undefined;
}

/** Oldest first. */
export function arrivedRelays(
  events: readonly JournalEvent<'relay'>[],
  handoffs: readonly JournalEvent<'handoff'>[],
): Relay[] {
  const tasks = new Map(handoffs.map(({ id, data }) => [id, data.task ?? DEFAULT_TASK]));
  const relays = [...groupBy(events, ({ key, id }) => key ?? id)].flatMap(([handoff, states]): Relay[] => {
    const [arrival, last] = [states.find(({ data }) => data.state === 'arrived'), states.at(-1)?.data];
    if (!arrival || last?.state !== 'arrived') return [];
    return [{ handoff, time: Date.parse(arrival.time), from: last.from, to: last.to, task: tasks.get(handoff) }];
  });
  return relays.sort((a, b) => a.time - b.time);
}

/**
 * An agent that clears its context in place may record that as a compaction, a moment before or after the relay arrives.
 * It is the nearest one with no reply between the two.
 */
export function withoutRelays(
  compactions: readonly string[],
  arrivals: readonly number[],
  replies: readonly { time: string }[],
): string[] {
  const replyTimes = replies.map(({ time }) => Date.parse(time));
  const kept = [...compactions];
  for (const arrival of arrivals) {
    const before = replyTimes.findLast((time) => time < arrival) ?? -Infinity;
    const after = replyTimes.find((time) => time >= arrival) ?? Infinity;
    const distance = (time: string): number => Math.abs(Date.parse(time) - arrival);
    const [nearest] = kept
      .filter((time) => Date.parse(time) >= before && Date.parse(time) <= after)
      .sort((a, b) => distance(a) - distance(b));
    if (nearest !== undefined) kept.splice(kept.indexOf(nearest), 1);
  }
  return kept;
}
