// Lists Codex's rollouts: `sessions/YYYY/MM/DD/rollout-….jsonl` in its home, for all projects together.
import path from 'node:path';
import { DAY_MS } from '../../base/duration';
import { stringAt } from '../../base/json';
import { localDay } from '../../base/text';
import { namesIn, statOf, TICK_MS, transcriptsIn } from '../common/files';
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

/** The other rollouts in the same home that may have begun between two times. */
export function rolloutsBetween(transcript: string, start: number, end: number): string[] {
  const home = homeOf(transcript);
  if (!home) return [];
  const folders = new Set([path.dirname(transcript), path.join(home, 'archived_sessions')]);
  for (let time = Math.min(start, end); time < end + DAY_MS; time += DAY_MS) {
    for (const folder of daysAround(path.join(home, 'sessions'), time)) folders.add(folder);
  }
  const isRecent = (file: string): boolean => (statOf(file)?.mtimeMs ?? 0) >= Math.min(start, end) - TICK_MS;
  return [...folders].flatMap(transcriptsIn).filter((file) => file !== transcript && isRecent(file));
}

function homeOf(transcript: string): string | undefined {
  return /^(.*)[\\/](?:archived_)?sessions[\\/]/.exec(transcript)?.[1];
}
