// Saves a session's words for the brief, at a handoff and before a compaction. They are masked, and stay in Baton's
// private data: never in the notes or in git.
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../base/atomic-file';
import { arrayAt, at, stringAt, tryParse } from '../base/json';
import { msg } from '../base/message';
import { readDigest, type Digest } from '../context/digest';
import type { Digests } from '../context/recent-sessions';
import type { Session, SessionFile } from '../context/session';
import { autoSnapshot } from '../evidence/snapshots';
import { requireWritableData, type Project } from '../git/project';
import { shortHash } from '../git/repository';
import { readJournal, type Journal } from '../journal/journal';
import { currentTask } from '../notes/task/current';
import { type Task } from '../notes/task/files';
import { inheritedRequests } from './relays';
import { readAuthor, type Author } from './session-work';

export interface Quotes extends Pick<Digest, 'requests' | 'hasGap' | 'lastWords' | 'openTasks' | 'failure'> {
  /** The agent's name and the start of the session's id. */
  source: string;
  time: string;
  /** The requests to earlier sessions, if this one carried on their task or they left unfinished work. */
  earlierRequests: string[];
  /** The requests to later sessions that were cut off before they changed anything. */
  laterRequests?: string[];
  /** The latest first. */
  edited: string[];
}

/** `others` are the sessions since the saved quotes, the latest first. */
export async function quoteSession(
  session: SessionFile,
  { requests, hasGap, lastWords, openTasks, failure, edits }: Digest,
  others: Digests,
  { quotes: saved, journal }: { quotes?: Quotes | undefined; journal?: Journal | undefined },
): Promise<Quotes> {
  const inherited = await inheritedRequests(session, journal);
  return {
    source: `${session.agentName} ${session.id.slice(0, 8)}`,
    time: session.lastActive,
    requests,
    hasGap,
    earlierRequests: inherited.length + requests.length > 0 ? inherited : await requestsBefore(session, others, saved),
    lastWords,
    openTasks,
    failure,
    edited: edits.map(({ file }) => file).reverse(),
  };
}

async function requestsBefore(own: SessionFile, others: Digests, saved: Quotes | undefined): Promise<string[]> {
  for await (const { session, digest } of others) {
    const { requests, edits, ending } = digest;
    const leftWork =
      edits.length > 0 || (ending !== 'finished' && digest.commands.length + digest.openTasks.length > 0);
    if (session.id !== own.id && digest.lastTime <= Date.parse(own.lastActive) && requests.length > 0 && leftWork) {
      return requests;
    }
  }
  return (saved?.requests.length ? saved.requests : saved?.earlierRequests) ?? [];
}

/** Replaces those of the task's previous session. `sessions` are the folder's sessions, the latest first. */
export async function saveQuotes(
  project: Project,
  { session, activity }: Author,
  sessions: readonly Session[] = [],
): Promise<void> {
  const task = await currentTask(project);
  const saved = await readQuotes(project, task);
  async function* others(): Digests {
    for (const other of sessions.filter(({ lastActive }) => lastActive > (saved?.time ?? ''))) {
      yield { session: other, digest: await readDigest(other, project.root) };
    }
  }
  // The session's last failure is dropped, because a handoff runs the check and gets a current result.
  const known = { quotes: saved, journal: await readJournal(project) };
  const quotes = { ...(await quoteSession(session, activity.digest, others(), known)), failure: undefined };
  await writeAtomic(quotesFile(project, task), JSON.stringify({ v: 1, ...quotes }), 0o600);
}

export async function readQuotes(project: Project, task: Task | undefined): Promise<Quotes | undefined> {
  const stored = tryParse(await readFile(quotesFile(project, task), 'utf8').catch(() => ''));
  const [source, time] = [stringAt(stored, 'source'), stringAt(stored, 'time')];
  if (source === undefined || time === undefined) return undefined;
  return {
    source,
    time,
    requests: arrayAt(stored, 'requests').map(String),
    hasGap: at(stored, 'hasGap') === true,
    earlierRequests: arrayAt(stored, 'earlierRequests').map(String),
    lastWords: stringAt(stored, 'lastWords') ?? null,
    openTasks: arrayAt(stored, 'openTasks').map(String),
    failure: null,
    edited: arrayAt(stored, 'edited').map(String),
  };
}

function quotesFile({ dataDir, worktree }: Project, task: Task | undefined): string {
  return path.join(
    dataDir,
    worktree,
    task ? `quotes-${shortHash(`${task.name} ${task.started ?? ''}`)}.json` : 'quotes.json',
  );
}

export function deleteQuotes(project: Project, task: Task): Promise<void> {
  return rm(quotesFile(project, task), { force: true });
}

export async function saveBeforeCompact(project: Project, session: Session): Promise<void> {
  await requireWritableData(project);
  await autoSnapshot(project, msg`Before a compaction`);
  await saveQuotes(project, await readAuthor(project, session));
}
