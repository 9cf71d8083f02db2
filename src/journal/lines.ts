// Appends and parses the lines of a JSON Lines log, such as the journal. A crash can damage at most one line.
import { open } from 'node:fs/promises';
import path from 'node:path';
import { BatonError, FileError } from '../base/errors';
import { at, isRecord, numberAt, stringAt, tryParse } from '../base/json';
import { msg } from '../base/message';
import { requireLocksHeld } from '../base/process';
import { restoreMessages } from '../base/stored-messages';
import { JOURNAL_FORMAT, type JournalEvent } from './events';

const RECORD_START = '{"v":';

/** `torn`: an empty line, or a record that a crash cut short. */
export type JournalLine = JournalEvent | 'torn' | 'unknown' | 'damaged';

/** Throws if the line has a newer format. */
export function readLine(line: string, lineNumber: number, file: string): JournalLine {
  const record = line === '' ? undefined : tryParse(line);
  if ((numberAt(record, 'v') ?? 0) > JOURNAL_FORMAT) {
    const message = msg`The journal was written by a newer Baton, and is left untouched. Update Baton.`;
    throw new FileError(file, lineNumber, message);
  }
  const type = stringAt(record, 'type');
  if (stringAt(record, 'worktree') !== undefined && type !== undefined) {
    if (type === 'action' && !isAction(record)) return 'damaged';
    return isRecord(at(record, 'data')) ? restoreMessages(record as JournalEvent) : 'unknown';
  }
  return record === undefined && isTorn(line) ? 'torn' : 'damaged';
}

/** Whether a line that is not JSON could be a record that a crash cut short. */
export function isTorn(line: string): boolean {
  return line.startsWith(RECORD_START) || RECORD_START.startsWith(line.replaceAll('\0', '').trim());
}

/** Actions are validated, because silently skipping a malformed record could let an action run twice. */
function isAction(record: unknown): boolean {
  return (
    stringAt(record, 'key') !== undefined &&
    /^(?:awaiting-approval|running|unconfirmed|not-done|done)$/.test(stringAt(record, 'data', 'state') ?? '')
  );
}

/** Returns only when the record is on disk and would survive a power cut. */
export async function appendRecord(file: string, record: object): Promise<void> {
  // A single write that starts with a line break, so that a record cut short by a crash cannot corrupt this one.
  const bytes = Buffer.from(`\n${JSON.stringify(record)}\n`);
  const handle = await open(file, 'a', 0o600);
  try {
    const isNew = (await handle.stat()).size === 0;
    requireLocksHeld();
    if ((await handle.write(bytes)).bytesWritten < bytes.length) {
      throw new BatonError('failed', msg`Could not finish writing ${file}. Free some disk space, and try again.`);
    }
    await handle.sync();
    if (isNew) for (const folder of [path.dirname(file), path.dirname(path.dirname(file))]) await syncFolder(folder);
  } finally {
    await handle.close();
  }
}

/** A new file is durable only after its folder is synced. Windows cannot sync a folder. */
async function syncFolder(folder: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}
