// The last session's words, for the brief. They are masked, and stay in Baton's private data: never in the notes or in git.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../base/atomic-file';
import { arrayAt, stringAt, tryParse } from '../base/json';
import type { Project } from '../git/project';
import type { Worker } from './session-work';

export interface Quotes {
  /** The agent's name and the start of the session's id. */
  source: string;
  time: string;
  request: string | undefined;
  /** What an earlier session was asked, where this one was only told to go on. */
  earlierRequest: string | undefined;
  lastWords: string | undefined;
  edited: string[];
  openTasks: string[];
}

/** They replace those of the session before. */
export async function saveQuotes(project: Project, { session, activity }: Worker): Promise<void> {
  const { request, lastWords, edited, openTasks } = activity;
  const old = await readQuotes(project);
  const quotes: Quotes = {
    source: `${session.agentName} ${session.id.slice(0, 8)}`,
    time: session.lastActive,
    request: request ?? undefined,
    earlierRequest: request === null ? (old?.request ?? old?.earlierRequest) : undefined,
    lastWords: lastWords ?? undefined,
    edited,
    openTasks,
  };
  await writeAtomic(quotesFile(project), JSON.stringify({ v: 1, ...quotes }), 0o600);
}

export async function readQuotes(project: Project): Promise<Quotes | undefined> {
  const stored = tryParse(await readFile(quotesFile(project), 'utf8').catch(() => ''));
  const [source, time] = [stringAt(stored, 'source'), stringAt(stored, 'time')];
  if (source === undefined || time === undefined) return undefined;
  return {
    source,
    time,
    request: stringAt(stored, 'request'),
    earlierRequest: stringAt(stored, 'earlierRequest'),
    lastWords: stringAt(stored, 'lastWords'),
    edited: arrayAt(stored, 'edited').map(String),
    openTasks: arrayAt(stored, 'openTasks').map(String),
  };
}

function quotesFile({ dataDir, worktree }: Project): string {
  return path.join(dataDir, worktree, 'quotes.json');
}
