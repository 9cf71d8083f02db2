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
  const dayFolder = (offset: number): string =>
    path.join(sessions, ...localDay(new Date(Date.now() + offset * DAY_MS)).split('-'));
  return sessionsBelow(root, {
    home,
    folders: scope === 'all' ? foldersOf(sessions) : [-1, 0, 1].map(dayFolder),
    transcriptOf: (entry) => (entry.endsWith('.jsonl') ? entry : undefined),
    cwdOf: async (file) => stringAt(await firstRecord(file), 'payload', 'cwd'),
  });
}

/** The folder and those of its years, months and days. The days are not listed here, since they have the many files. */
function foldersOf(folder: string, depth = 3): string[] {
  const names = depth === 0 ? [] : namesIn(folder).filter((name) => !name.includes('.'));
  return [folder, ...names.flatMap((name) => foldersOf(folder + path.sep + name, depth - 1))];
}

/** Every rollout in the same home as this one, including those that are archived. */
export function rolloutsBeside(transcript: string): string[] {
  const [, home] = /^(.*)[\\/](?:archived_)?sessions[\\/]/.exec(transcript) ?? [];
  if (!home) return [];
  return [...foldersOf(path.join(home, 'sessions')), path.join(home, 'archived_sessions')].flatMap(transcriptsIn);
}
