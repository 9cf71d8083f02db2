// Cline's files, which its CLI and its extension share. A session is a folder with `<id>.json`, its manifest, and
// `<id>.messages.json`, its transcript. Both are rewritten whole.
import path from 'node:path';
import { DAY_MS } from '../../base/duration';
import { stringAt, tryParse } from '../../base/json';
import type { AgentHome } from '../agent';
import { namesIn, statOf, textAt } from '../common/files';

export const HOME: AgentHome = { variable: 'CLINE_DIR', folder: '.cline' };
export const MESSAGES = '.messages.json';
const HEAD_BYTES = 8192;

export function dataFolder(home: string): string {
  return path.resolve(process.env.CLINE_DATA_DIR?.trim() || path.join(home, 'data'));
}

export function sessionsFolder(home: string): string {
  return path.resolve(process.env.CLINE_SESSION_DATA_DIR?.trim() || path.join(dataFolder(home), 'sessions'));
}

/** One of the files in a session's folder. A copy may be in a folder with another name, so the id can be given. */
export function fileIn(folder: string, suffix: string, id = folder): string {
  return path.join(folder, path.basename(id) + suffix);
}

/** A manifest's id, folder and status. The prompt and the metadata after them can be large. */
export function manifestHead(file: string): unknown {
  const head = membersBefore(file, 'enable_tools');
  return stringAt(head, 'session_id') === undefined ? undefined : head;
}

export function manifestIn(folder: string, id?: string): unknown {
  return manifestHead(fileIn(folder, '.json', id));
}

/** The ids of those that are in a turn, the one that was written last first. A killed session stays marked as running. */
export function runningSessions(store: string, isWanted: (manifest: unknown) => boolean): string[] {
  const timeOf = (id: string, suffix: string): number => statOf(fileIn(path.join(store, id), suffix))?.mtimeMs ?? 0;
  return namesIn(store)
    .filter((id) => Date.now() - timeOf(id, '.json') < DAY_MS)
    .filter((id) => {
      const manifest = manifestIn(path.join(store, id));
      return stringAt(manifest, 'status') === 'running' && isWanted(manifest);
    })
    .map((id) => ({ id, time: Math.max(timeOf(id, '.json'), timeOf(id, MESSAGES)) }))
    .sort((a, b) => b.time - a.time || b.id.localeCompare(a.id))
    .map(({ id }) => id);
}

/** What a transcript says before its messages. */
export function transcriptHead(file: string): unknown {
  return membersBefore(file, 'messages');
}

/** Undefined unless the file is one JSON object that has this key near its start. */
function membersBefore(file: string, key: string): unknown {
  const text = statOf(file)?.isFile() ? textAt(file, 0, HEAD_BYTES).trimStart() : '';
  const end = text.indexOf(`"${key}":`);
  return end < 0 ? undefined : tryParse(`${text.slice(0, end)}"":0}`);
}
