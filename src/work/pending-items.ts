// Pending items: questions for the user, awaited results and missing preconditions.
import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { BatonError } from '../base/errors';
import { withLock } from '../base/lock';
import { editText, english, msg, type Text } from '../base/message';
import { maskCommand, maskSecrets } from '../base/secrets';
import { clip, oneLine } from '../base/text';
import { requireWritableData, type Project } from '../git/project';
import type { JournalEvent } from '../journal/events';
import { appendEvent, readJournal, type Journal } from '../journal/journal';
import type { PendingItemRecord } from '../journal/work-records';
import { recordDecision } from '../notes/decisions/record';
import { readStateFiles } from '../notes/state-files';
import { wordingOf } from '../notes/wording';

const LONGEST_BYTES = 4000;
const MOST_OPTIONS = 20;

export interface PendingItem extends PendingItemRecord {
  id: string;
  /** The id and time of the event that last changed it. */
  event: string;
  time: string;
}

export type NewPendingItem = Pick<PendingItemRecord, 'kind' | 'text' | 'isApproval'> & {
  options?: readonly Text[];
  until?: string;
};

function pendingItemOf({ id, key = '', time, data }: JournalEvent<'matter'>): PendingItem {
  return { ...data, id: key, event: id, time };
}

/** Open items, then recently closed ones. Each group is newest first. */
export function listPendingItems(journal: Journal | undefined): PendingItem[] {
  return (journal?.all('matter') ?? []).map(pendingItemOf);
}

export async function readPendingItems(project: Project): Promise<PendingItem[]> {
  return listPendingItems(await readJournal(project));
}

/** If an identical item is already open, it is returned instead, since an interrupted agent asks again. */
export function openPendingItem(project: Project, item: NewPendingItem): Promise<PendingItem> {
  const { kind, until, isApproval } = item;
  const mask = isApproval ? maskCommand : maskSecrets;
  const text = editText(item.text, (plain) => mask(requireText(plain, msg`The text`)));
  const options = (item.options ?? []).map((option) =>
    editText(option, (plain) => maskSecrets(requireText(plain, msg`An option`))),
  );
  const record = {
    kind,
    text,
    options: [...new Map(options.map((option) => [english(option), option])).values()],
    until: until === undefined ? null : requireText(until, msg`The --until command`),
  };
  if (record.options.length > MOST_OPTIONS) {
    throw new BatonError('usage', msg`A question can have at most ${MOST_OPTIONS} options.`);
  }
  return withPendingItems(project, async (items) => {
    const contentOf = (one: typeof record): string => JSON.stringify([one.kind, one.text, one.options, one.until]);
    const duplicate = items.find((old) => !old.closed && contentOf(old) === contentOf(record));
    if (duplicate) return duplicate;
    const id = `${kind.charAt(0)}-${randomBytes(3).toString('hex')}`;
    const opened = new Date().toISOString();
    return pendingItemOf(await appendEvent(project, 'matter', { ...record, isApproval, opened, closed: null }, id));
  });
}

/** A second answer replaces the first. With `numbered`, a number selects that option. */
export function answerQuestion(
  project: Project,
  id: string,
  text: string,
  form: 'literal' | 'numbered' = 'literal',
): Promise<PendingItem> {
  const given = requireText(text, msg`The answer`);
  return withPendingItems(project, (items) => {
    const question = requirePendingItem(items, id);
    if (question.kind !== 'question') {
      throw new BatonError('usage', msg`${id} is not a question. Run \`baton resolve ${id}\` to close it.`);
    }
    const options = question.options.map(english);
    const isNumbered = form === 'numbered' && /^\d+$/.test(given) && !options.some((option) => /^\d/.test(option));
    const answer = (isNumbered ? options[Number(given) - 1] : undefined) ?? given;
    return close(project, question, { by: 'person', answer });
  });
}

/** Does nothing if the item is already closed. Only a person may drop a question. */
export function resolvePendingItem(
  project: Project,
  id: string,
  closed: NonNullable<PendingItem['closed']>,
): Promise<PendingItem> {
  return withPendingItems(project, async (items) => {
    const item = requirePendingItem(items, id);
    if (item.kind === 'question' && closed.by !== 'person') {
      throw new BatonError('blocked', msg`Only a person can close question ${id}. Ask the user to answer it.`);
    }
    return item.closed ? item : close(project, item, closed);
  });
}

/** Closes a run's requests to approve commands, once the run no longer waits for the answers. */
export function withdrawApprovals(project: Project): Promise<void> {
  return withPendingItems(project, async (items) => {
    for (const item of items.filter(({ isApproval, closed }) => isApproval && !closed)) {
      await close(project, item, { by: 'person', answer: null });
    }
  });
}

export async function saveAsDecision(
  project: Project,
  { text, options, closed }: PendingItem,
  why?: string,
): ReturnType<typeof recordDecision> {
  const answer = closed?.answer;
  if (!answer) throw new BatonError('usage', msg`That question has no answer to save.`);
  const say = wordingOf((await readStateFiles(project)).progress?.language ?? 'en');
  return recordDecision(project, {
    title: `${oneLine(english(text))} ${oneLine(answer)}`,
    why: why?.trim() ? why : say('userDecided'),
    rejected: options.map(english).filter((option) => option !== answer),
  });
}

export function requirePendingItem(items: readonly PendingItem[], id: string): PendingItem {
  const found = items.find((item) => item.id === id);
  if (found) return found;
  throw new BatonError(
    'usage',
    msg`Nothing here has the id “${clip(oneLine(id), 60)}”. \`baton status\` lists what is open.`,
  );
}

export function requireText(text: string, what: Text): string {
  if (!text.trim()) throw new BatonError('usage', msg`${what} is empty, so nothing was recorded.`);
  if (Buffer.byteLength(text) > LONGEST_BYTES) {
    throw new BatonError(
      'usage',
      msg`${what} is longer than ${LONGEST_BYTES} bytes, so nothing was recorded. Put the details in a file, and give its name.`,
    );
  }
  return text.trim();
}

async function close(
  project: Project,
  { id, kind, text, options, until, isApproval, opened }: PendingItem,
  closed: PendingItem['closed'],
): Promise<PendingItem> {
  return pendingItemOf(
    await appendEvent(project, 'matter', { kind, text, options, until, isApproval, opened, closed }, id),
  );
}

async function withPendingItems<T>(project: Project, work: (items: PendingItem[]) => Promise<T>): Promise<T> {
  await requireWritableData(project);
  return withLock(path.join(project.dataDir, 'matters.lock'), async () => work(await readPendingItems(project)));
}
