// What a transcript tells of a change that no edit tool named.
import path from 'node:path';
import type { Activity } from '../context/activity';
import { LIVE_MS } from '../context/session';
import type { ChangeTime } from './change-times';

/** File times come from a clock that lags by up to one tick. */
export const TICK_MS = 20;

export function isInTurn(activity: Activity, change: ChangeTime): boolean {
  return (
    isCertain(activity, change) &&
    activity.turns.some(({ from, to, hasCalls }) => hasCalls && from - TICK_MS <= change.time && change.time <= to)
  );
}

/** A session that was resumed did nothing while it was not live. */
export function isInPause({ turns }: Activity, time: number): boolean {
  return turns.some(({ from }, index) => {
    const since = turns[index - 1]?.to ?? from;
    return from - since > LIVE_MS && since < time && time < from - TICK_MS;
  });
}

/** A deletion whose time is unsure counts only for a session that has named the file. */
export function isCertain(activity: Activity, { unsure }: ChangeTime): boolean {
  return unsure === undefined || hasNamed(activity, unsure);
}

/** Whether a tool call has the file's own name, or a pattern such as `*.snap` for it. */
export function hasNamed({ calls }: Pick<Activity, 'calls'>, file: string): boolean {
  const name = path.posix.basename(file);
  const fits = (word: string): boolean => {
    const [start = '', end, ...more] = word.split('*');
    if (end === undefined) return word === name;
    return more.length === 0 && word !== '*' && name.startsWith(start) && name.endsWith(end);
  };
  return calls.some(
    (call) => call.split(/[\s"'`/\\;&|()<>]+/).some(fits) || (name.includes(' ') && call.includes(name)),
  );
}
