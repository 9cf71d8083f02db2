// Questions, awaited results and missing preconditions.
import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { BatonError } from '../base/errors';
import { withLock } from '../base/lock';
import { maskCommand, maskSecrets } from '../base/secrets';
import { clip, oneLine } from '../base/text';
import { requireWritableData, type Project } from '../git/project';
import type { JournalEvent } from '../journal/events';
import { appendEvent, readJournal, type Journal } from '../journal/journal';
import type { MatterRecord } from '../journal/work-records';
import { recordDecision } from '../notes/write';

const LONGEST_BYTES = 4000;
const MOST_OPTIONS = 20;

export interface Matter extends MatterRecord {
  id: string;
  /** The id and time of the event that last changed it. */
  event: string;
  time: string;
}

export type NewMatter = Pick<MatterRecord, 'kind' | 'text' | 'isApproval'> & {
  options?: readonly string[];
  until?: string;
};

function matterOf({ id, key = '', time, data }: JournalEvent<'matter'>): Matter {
  return { ...data, id: key, event: id, time };
}

/** The open ones, then those closed lately; each newest first. */
export function listMatters(journal: Journal | undefined): Matter[] {
  return (journal?.all('matter') ?? []).map(matterOf);
}

export async function readMatters(project: Project): Promise<Matter[]> {
  return listMatters(await readJournal(project));
}

/** One that is open in the same words is returned instead: an agent that was interrupted asks again. */
export function openMatter(project: Project, matter: NewMatter): Promise<Matter> {
  const { kind, text, options = [], until, isApproval } = matter;
  const record = {
    kind,
    text: (isApproval ? maskCommand : maskSecrets)(requireText(text, 'The text')),
    options: [...new Set(options.map((option) => requireText(option, 'An option')))],
    until: until === undefined ? null : requireText(until, 'The --until command'),
  };
  if (record.options.length > MOST_OPTIONS) {
    throw new BatonError('usage', `A question can have at most ${MOST_OPTIONS} options.`);
  }
  return withMatters(project, async (matters) => {
    const twin = matters.find(
      (old) =>
        !old.closed &&
        JSON.stringify([old.kind, old.text, old.options, old.until]) === JSON.stringify(Object.values(record)),
    );
    const id = `${kind.charAt(0)}-${randomBytes(3).toString('hex')}`;
    const opened = new Date().toISOString();
    return twin ?? matterOf(await appendEvent(project, 'matter', { ...record, isApproval, opened, closed: null }, id));
  });
}

/** A second answer takes the place of the first. Only a `numbered` one may stand for an option by its number. */
export function answerQuestion(
  project: Project,
  id: string,
  text: string,
  form: 'literal' | 'numbered' = 'literal',
): Promise<Matter> {
  const given = requireText(text, 'The answer');
  return withMatters(project, (matters) => {
    const question = matterNamed(matters, id);
    if (question.kind !== 'question') {
      throw new BatonError('usage', `${id} is no question. \`baton resolve ${id}\` closes it.`);
    }
    const isNumbered =
      form === 'numbered' && /^\d+$/.test(given) && !question.options.some((option) => /^\d/.test(option));
    const answer = (isNumbered ? question.options[Number(given) - 1] : undefined) ?? given;
    return close(project, question, { by: 'person', answer });
  });
}

/** Closing what is closed changes nothing. Only a person may drop a question. */
export function resolveMatter(project: Project, id: string, closed: NonNullable<Matter['closed']>): Promise<Matter> {
  return withMatters(project, async (matters) => {
    const matter = matterNamed(matters, id);
    if (matter.kind === 'question' && closed.by !== 'person') {
      throw new BatonError('blocked', `Only a person can close question ${id}. Ask the user to answer it.`);
    }
    return matter.closed ? matter : close(project, matter, closed);
  });
}

/** Closes a run's questions about commands, once nothing waits for the answers. */
export function withdrawApprovals(project: Project): Promise<void> {
  return withMatters(project, async (matters) => {
    for (const matter of matters.filter(({ isApproval, closed }) => isApproval && !closed)) {
      await close(project, matter, { by: 'person', answer: null });
    }
  });
}

export function saveAsDecision(
  project: Project,
  { text, options, closed }: Matter,
  why?: string,
): ReturnType<typeof recordDecision> {
  const answer = closed?.answer;
  if (!answer) throw new BatonError('usage', 'That question has no answer to save.');
  return recordDecision(project, {
    title: `${oneLine(text)} ${oneLine(answer)}`,
    why: why?.trim() ? why : 'The user decided this when asked.',
    rejected: options.filter((option) => option !== answer),
  });
}

export function matterNamed(matters: readonly Matter[], id: string): Matter {
  const found = matters.find((matter) => matter.id === id);
  if (found) return found;
  throw new BatonError(
    'usage',
    `Nothing here has the id “${clip(oneLine(id), 60)}”. \`baton status\` lists what is open.`,
  );
}

export function requireText(text: string, what: string): string {
  if (!text.trim()) throw new BatonError('usage', `${what} is empty, so nothing was recorded.`);
  if (Buffer.byteLength(text) > LONGEST_BYTES) {
    throw new BatonError(
      'usage',
      `${what} is longer than ${LONGEST_BYTES} bytes, so nothing was recorded. Put the detail in a file, and name that.`,
    );
  }
  return text.trim();
}

async function close(
  project: Project,
  { id, kind, text, options, until, isApproval, opened }: Matter,
  closed: Matter['closed'],
): Promise<Matter> {
  return matterOf(await appendEvent(project, 'matter', { kind, text, options, until, isApproval, opened, closed }, id));
}

async function withMatters<T>(project: Project, work: (matters: Matter[]) => Promise<T>): Promise<T> {
  await requireWritableData(project);
  return withLock(path.join(project.dataDir, 'matters.lock'), async () => work(await readMatters(project)));
}
