// Cline's files, which its CLI and its extension share. A session is a folder with `<id>.json`, its manifest, and
// `<id>.messages.json`, its transcript. Both are rewritten whole.
import { closeSync, openSync, readSync } from 'node:fs';
import path from 'node:path';
import { stringAt, tryParse } from '../../base/json';
import type { AgentHome } from '../agent';
import { statOf } from '../common/files';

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

/** What a transcript says before its messages. */
export function transcriptHead(file: string): unknown {
  return membersBefore(file, 'messages');
}

/** Undefined unless the file is one JSON object that has this key near its start. */
function membersBefore(file: string, key: string): unknown {
  const text = startOf(file).trimStart();
  const end = text.indexOf(`"${key}":`);
  return end < 0 ? undefined : tryParse(`${text.slice(0, end)}"":0}`);
}

/** Empty if the file cannot be read, since one such file must not hide the other sessions. */
function startOf(file: string): string {
  if (!statOf(file)?.isFile()) return '';
  const buffer = Buffer.allocUnsafe(HEAD_BYTES);
  let fd: number | undefined;
  try {
    fd = openSync(file, 'r');
    return buffer.toString('utf8', 0, readSync(fd, buffer));
  } catch {
    return '';
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
