// The append-only log of what Baton did.
import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { BatonError, ifExists, type Problem } from '../base/errors';
import { msg } from '../base/message';
import { withTemplates } from '../base/stored-messages';
import { JOURNAL, type DataLocation } from '../git/layout';
import { requireWritableData, type Project } from '../git/project';
import { JOURNAL_FORMAT, type EventData, type EventType, type JournalEvent } from './events';
import { scopeOf, summarizeJournal, type JournalIndex } from './journal-index';
import { appendRecord, readLine, type JournalLine } from './lines';

export interface Journal {
  /** The worktree's newest event of a type, optionally only among those with `key`. */
  latest<T extends EventType>(type: T, key?: string): JournalEvent<T> | undefined;
  /** The newest event for each key in the index: open ones first, then the others, each newest first. */
  all<T extends EventType>(type: T): JournalEvent<T>[];
  /** The same journal as another worktree reads it. */
  of(worktree: string): Journal;
  problems: Problem[];
  /** The lock that the process of the project's run holds. */
  runLock: string;
}

export function journalFile(project: Project): string {
  return path.join(project.dataDir, JOURNAL);
}

export function runLockOf({ dataDir, owner, worktree }: DataLocation): string {
  return path.join(dataDir, `run-${owner ?? worktree}.lock`);
}

export async function readJournal(project: Project): Promise<Journal> {
  const file = journalFile(project);
  const { index, damagedLine } = await summarizeJournal(file, project.trusted);
  const message = msg`This line of the journal is damaged and was skipped, so a record may be missing.`;
  const journalOf = (location: DataLocation): Journal => ({
    ...viewOf(location, index),
    of: (worktree) => journalOf({ dataDir: location.dataDir, worktree }),
    runLock: runLockOf(location),
    problems: damagedLine === null ? [] : [{ file, line: damagedLine, message, severity: 'warning' }],
  });
  return journalOf(project);
}

/** The events of an index that belong to one project. */
export function viewOf(project: DataLocation, index: JournalIndex): Pick<Journal, 'latest' | 'all'> {
  return {
    latest: (type, key) =>
      key === undefined ? index.list(scopeOf(project, type), type)[0] : index.get(scopeOf(project, type), type, key),
    all: (type) => index.list(scopeOf(project, type), type),
  };
}

/** Reads the whole journal. Unlike `readJournal`, this gets slower as the journal grows. */
export async function readEveryLine(project: Project): Promise<JournalLine[]> {
  const file = journalFile(project);
  const text = (await ifExists(readFile(file, 'utf8'))) ?? '';
  return text.split('\n').map((line, index) => readLine(line, index + 1, file));
}

/** Stops a writer before it acts if the journal is read-only or from a newer Baton. */
export async function openJournalForWriting(project: Project): Promise<Journal> {
  await requireWritableData(project);
  return readJournal(project);
}

/** For an event that the work can do without: in an agent's sandbox, or with a damaged journal, it is skipped. */
export async function tryAppendEvent<T extends EventType>(
  project: Project,
  type: T,
  data: EventData[T],
  key: string,
): Promise<boolean> {
  try {
    await appendEvent(project, type, data, key);
    return true;
  } catch (error) {
    if (error instanceof BatonError) return false;
    throw error;
  }
}

export async function appendEvent<T extends EventType>(
  project: Project,
  type: T,
  data: EventData[T],
  key?: string,
): Promise<JournalEvent<T>> {
  await openJournalForWriting(project);
  const file = journalFile(project);
  const event = {
    v: JOURNAL_FORMAT,
    id: randomUUID(),
    time: new Date().toISOString(),
    worktree: scopeOf(project, type),
    type,
    key,
    data,
  };
  await appendRecord(file, withTemplates(event));
  return event;
}
