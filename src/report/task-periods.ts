// Which task a session was on at each time, as the journal tells it.
import type { JournalEvent } from '../journal/events';
import { DEFAULT_TASK } from '../notes/task/files';
import type { Relay } from './relays';

/** It lasts until the next one begins. */
export interface TaskPeriod {
  task: string;
  from: number;
  /** The times of the session's handoffs in it. */
  handoffs: number[];
}

/** From the events of one session. Oldest first, and the first has no beginning. */
export function taskPeriods(
  bindings: readonly JournalEvent<'binding'>[],
  handoffs: readonly JournalEvent<'handoff'>[],
  arrivals: readonly Relay[],
): TaskPeriod[] {
  const facts = [
    ...arrivals.flatMap(({ time, task }) => (task === undefined ? [] : { time, task, isHandoff: false })),
    ...bindings.map(({ time, data }) => ({ time: Date.parse(time), task: data.task, isHandoff: false })),
    ...handoffs.map(({ time, data }) => ({ time: Date.parse(time), task: data.task ?? DEFAULT_TASK, isHandoff: true })),
  ].sort((a, b) => a.time - b.time);

  let current: TaskPeriod = { task: DEFAULT_TASK, from: -Infinity, handoffs: [] };
  const periods = [current];
  for (const { time, task, isHandoff } of facts) {
    if (task !== current.task) {
      // A binding names the task of the work after it, and a handoff that of the work since the last handoff.
      const last = current.handoffs.at(-1);
      if (isHandoff && last === undefined) current.task = task;
      else periods.push((current = { task, from: isHandoff ? (last ?? time) + 1 : time, handoffs: [] }));
    }
    if (isHandoff) current.handoffs.push(time);
  }
  return periods;
}
