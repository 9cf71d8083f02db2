// Lists Codex's rollouts: `sessions/YYYY/MM/DD/rollout-….jsonl` in its home, for all projects together.
import path from 'node:path';
import { DAY_MS } from '../../base/duration';
import { stringAt } from '../../base/json';
import { localDay } from '../../base/text';
import { namesIn, transcriptsIn } from '../common/files';
import { sessionsBelow } from '../common/session-index';
import { firstRecord } from '../common/transcript/json-lines';
import type { SearchScope } from '../sessions';

export function listRollouts(home: string, root: string, scope: SearchScope): Promise<string[]> {
  const sessions = path.join(home, 'sessions');
  return sessionsBelow(root, {
    home,
    folders: scope === 'all' ? foldersOf(sessions) : daysAround(sessions, Date.now()),
    transcriptOf: (entry) => (entry.endsWith('.jsonl') ? entry : undefined),
    cwdOf: async (file) => stringAt(await firstRecord(file), 'payload', 'cwd'),
  });
}

/** Codex may have run in another time zone. */
function daysAround(sessions: string, time: number): string[] {
  return [-1, 0, 1].map((offset) => path.join(sessions, ...localDay(new Date(time + offset * DAY_MS)).split('-')));
}

/** The folder and those of its years, months and days. The days are not listed here, since they have the many files. */
function foldersOf(folder: string, depth = 3): string[] {
  const names = depth === 0 ? [] : namesIn(folder).filter((name) => !name.includes('.'));
  return [folder, ...names.flatMap((name) => foldersOf(folder + path.sep + name, depth - 1))];
}

/** Every rollout in the same home as this one, including those that are archived. */
export function rolloutsBeside(transcript: string): string[] {
  const home = homeOf(transcript);
  if (!home) return [];
  return [...foldersOf(path.join(home, 'sessions')), path.join(home, 'archived_sessions')].flatMap(transcriptsIn);
}

/** The rollouts of these threads, in the same home as this one. */
export function rolloutsOfThreads(transcript: string, ids: readonly string[]): string[] {
  const home = homeOf(transcript);
  if (!home || ids.length === 0) return [];
  // An id is a UUID of version 7, which begins with the time at which it was made.
  const times = ids.map((id) => parseInt(id.replace('-', '').slice(0, 12), 16)).filter(Number.isFinite);
  const days = new Set(times.flatMap((time) => daysAround(path.join(home, 'sessions'), time)));
  return [...days, path.join(home, 'archived_sessions')]
    .flatMap(transcriptsIn)
    .filter((file) => ids.some((id) => file.endsWith(`-${id}.jsonl`)));
}

function homeOf(transcript: string): string | undefined {
  return /^(.*)[\\/](?:archived_)?sessions[\\/]/.exec(transcript)?.[1];
}
