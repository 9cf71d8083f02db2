// What a line of the journal can be.
import { FileError } from '../base/errors';
import { at, isRecord, numberAt, stringAt, tryParse } from '../base/json';
import { JOURNAL_FORMAT, type JournalEvent } from './events';

const RECORD_START = '{"v":';

/** `torn` is the start of a record, or nothing, as a crash leaves it. It throws for a newer format. */
export function readLine(
  line: string,
  lineNumber: number,
  file: string,
): JournalEvent | 'torn' | 'unknown' | 'damaged' {
  const record = line === '' ? undefined : tryParse(line);
  if ((numberAt(record, 'v') ?? 0) > JOURNAL_FORMAT) {
    throw new FileError(
      file,
      lineNumber,
      'The journal was written by a newer Baton, and is left untouched. Update Baton.',
    );
  }
  const type = stringAt(record, 'type');
  if (stringAt(record, 'worktree') !== undefined && type !== undefined) {
    if (type === 'action' && !isAction(record)) return 'damaged';
    return isRecord(at(record, 'data')) ? (record as JournalEvent) : 'unknown';
  }
  return record === undefined && isTorn(line) ? 'torn' : 'damaged';
}

/** Whether a line that is not JSON is what a crash leaves of a record. */
export function isTorn(line: string): boolean {
  return line.startsWith(RECORD_START) || RECORD_START.startsWith(line.replaceAll('\0', '').trim());
}

/** Skipping one of these that is malformed could let an action run twice. */
function isAction(record: unknown): boolean {
  return (
    stringAt(record, 'key') !== undefined &&
    /^(?:awaiting-approval|running|unconfirmed|not-done|done)$/.test(stringAt(record, 'data', 'state') ?? '')
  );
}
