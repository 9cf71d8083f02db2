// When an uncommitted change was made, and whether a session's transcript accounts for it.
import { lstatSync, readdirSync, type Stats } from 'node:fs';
import path from 'node:path';
import { parentsOf } from '../base/paths';
import type { Activity } from '../context/activity';
import { LIVE_MS } from '../context/session';
import { headLogFiles } from '../git/history';
import { readGitFolders } from '../git/repository';
import type { WorkTreeChange } from '../git/status';

export interface ChangeTime {
  /** In milliseconds. */
  time: number;
  /** The name of the deleted file or folder, if `time` is only an upper bound for the deletion. */
  unsure?: string;
}

export function timeOfChange(root: string, { path: name, kind, isSubmodule, hasNewMode }: WorkTreeChange): ChangeTime {
  const file = path.join(root, name);
  if (kind === 'deleted') return timeOfDeletion(root, name);
  const gitDir = isSubmodule ? readGitFolders(file)?.gitDir : undefined;
  const reflogs = gitDir === undefined ? [] : headLogFiles(gitDir);
  const stats = [...reflogs, file].map(lstatOrUndefined).find(Boolean);
  return { time: (hasNewMode ? stats?.ctimeMs : stats?.mtimeMs) ?? 0 };
}

/** Uses the parent folder's mtime, which is when an entry was last added to it or removed from it. */
function timeOfDeletion(root: string, name: string): ChangeTime {
  const gone = [...parentsOf(name), name].find((part) => !lstatOrUndefined(path.join(root, part)));
  // The file was only removed from the index, or a folder has replaced it.
  if (gone === undefined) return { time: Date.now(), unsure: path.posix.basename(name) };
  const folder = path.dirname(path.join(root, gone));
  const stats = lstatOrUndefined(folder);
  const time = stats?.mtimeMs ?? 0;
  const entries = stats?.isDirectory() ? readdirSync(folder).filter((entry) => entry !== '.git') : [];
  const hasNewEntry = entries.some((entry) => {
    const { birthtimeMs = 0, ctimeMs = 0 } = lstatOrUndefined(path.join(folder, entry)) ?? {};
    return [birthtimeMs, ctimeMs].some((arrived) => Math.abs(arrived - time) < 50);
  });
  return { time, unsure: hasNewEntry ? path.posix.basename(gone) : undefined };
}

function lstatOrUndefined(file: string): Stats | undefined {
  try {
    return lstatSync(file);
  } catch {
    return undefined;
  }
}

/** File times come from a clock that lags by up to one tick. */
export const TICK_MS = 20;

export function isInTurn(activity: Activity, change: ChangeTime): boolean {
  return (
    isCertain(activity, change) &&
    activity.turns.some(({ from, to, hasCalls }) => hasCalls && from - TICK_MS <= change.time && change.time <= to)
  );
}

/** Whether the time is in a long gap between two turns, before the session was resumed. */
export function isInPause({ turns }: Activity, time: number): boolean {
  return turns.some(({ from }, index) => {
    const since = turns[index - 1]?.to ?? from;
    return from - since > LIVE_MS && since < time && time < from - TICK_MS;
  });
}

/** A deletion with an uncertain time counts only for a session that has named the file. */
export function isCertain(activity: Activity, { unsure }: ChangeTime): boolean {
  return unsure === undefined || hasNamed(activity, unsure);
}

/** Whether a tool call contains the file's base name, or a pattern that matches it, such as `*.snap`. */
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
