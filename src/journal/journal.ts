// The append-only log of what Baton did.
import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { appendRecord } from '../base/append-record';
import { ifExists, type Problem } from '../base/errors';
import { JOURNAL } from '../git/layout';
import { requireWritableData, type Project } from '../git/project';
import { JOURNAL_FORMAT, type EventData, type EventType, type JournalEvent } from './events';
import { readLine } from './lines';
import { scopeOf, type Shelves } from './shelves';
import { summarize } from './summary';

export interface Journal {
  /** The worktree's newest event of a type; with `key`, of those that have it. */
  latest<T extends EventType>(type: T, key?: string): JournalEvent<T> | undefined;
  /** The newest event for each key that is at hand: the open ones and then the others, each newest first. */
  all<T extends EventType>(type: T): JournalEvent<T>[];
  problems: Problem[];
  /** Held by the process that advances the project's run. */
  runLock: string;
}

export function journalFile(project: Project): string {
  return path.join(project.dataDir, JOURNAL);
}

export function runLockOf({ dataDir, owner, worktree }: Project): string {
  return path.join(dataDir, `run-${owner ?? worktree}.lock`);
}

export async function readJournal(project: Project): Promise<Journal> {
  const file = journalFile(project);
  const { shelves, damagedLine } = await summarize(file, project.trusted);
  const message = 'This line of the journal is damaged and was skipped, so a record may be missing.';
  return {
    ...viewOf(project, shelves),
    runLock: runLockOf(project),
    problems: damagedLine === null ? [] : [{ file, line: damagedLine, message, severity: 'warning' }],
  };
}

/** What the events on some shelves say about one project. */
export function viewOf(project: Project, shelves: Shelves): Pick<Journal, 'latest' | 'all'> {
  return {
    latest: (type, key) =>
      key === undefined
        ? shelves.list(scopeOf(project, type), type)[0]
        : shelves.get(scopeOf(project, type), type, key),
    all: (type) => shelves.list(scopeOf(project, type), type),
  };
}

/** What each line of the journal is, from the first. Unlike `readJournal`, this costs more as the journal grows. */
export async function readEveryLine(project: Project): Promise<ReturnType<typeof readLine>[]> {
  const file = journalFile(project);
  const text = (await ifExists(readFile(file, 'utf8'))) ?? '';
  return text.split('\n').map((line, index) => readLine(line, index + 1, file));
}

/** Stops a writer before it acts if the journal is read-only or from a newer Baton. */
export async function openJournalForWriting(project: Project): Promise<Journal> {
  await requireWritableData(project);
  return readJournal(project);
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
  await appendRecord(file, event);
  return event;
}
