// The current pending items, actions and deliverables, and their description. Text from agents and users is quoted,
// so that it cannot be mistaken for Baton's own.
import { commaList, english, listSome, msg, sentences, type Text } from '../base/message';
import { quoted } from '../base/text';
import type { Project } from '../git/project';
import { readJournal, type Journal } from '../journal/journal';
import { currentActions, isSafeToRun, type Action } from './actions/action';
import { listDeliverables, type Deliverable } from './deliverables';
import { listPendingItems, type PendingItem } from './pending-items';
import { isPolled } from './polling';

export interface Work {
  /** Questions, waits and blocks are the open ones, oldest first. */
  questions: PendingItem[];
  waits: (PendingItem & { polled: boolean })[];
  blocks: PendingItem[];
  /** Items that were closed so recently that a session may not know of it, newest first. */
  closed: PendingItem[];
  /** All unresolved actions, then the most recent resolved ones. */
  actions: Action[];
  deliverables: Deliverable[];
}

export async function readWork(project: Project, journal: Journal | undefined): Promise<Work> {
  const items = listPendingItems(journal);
  const open = (kind: PendingItem['kind']): PendingItem[] =>
    items.filter((item) => item.kind === kind && !item.closed).reverse();
  const since = newsSince(journal);
  return {
    questions: open('question'),
    waits: open('wait').map((wait) => ({ ...wait, polled: isPolled(project, wait) })),
    blocks: open('block'),
    closed: items.filter(
      ({ closed, isApproval, time }) => closed && closed.by !== 'agent' && !isApproval && time > since,
    ),
    actions: await currentActions(project, journal?.all('action') ?? [], async () =>
      (await readJournal(project)).all('action'),
    ),
    deliverables: await listDeliverables(project, journal),
  };
}

/** The session that was running when an answer arrived may have missed it, so it is repeated for two handoffs. */
export function newsSince(journal: Journal | undefined): string {
  return journal?.all('handoff')[1]?.time ?? '';
}

/** The number of things that are waiting for the user. */
export function countWaitingForUser({ questions, blocks, waits, actions }: Work): number {
  return [questions, blocks, waits.filter(needsPollingPermission), actions.filter(needsPerson)].flat().length;
}

export function needsPollingPermission({ until, polled }: Work['waits'][number]): boolean {
  return until !== null && !polled;
}

export function needsPerson({ state }: Action): boolean {
  return state === 'awaiting-approval' || state === 'unconfirmed';
}

export function isWorkEmpty(work: Work): boolean {
  return Object.values(work).flat().length === 0;
}

/** At most `count` of each kind, with texts of at most `width` bytes. */
export interface ListLimits {
  count: number;
  width: number;
}

export const FULL_LIST: ListLimits = { count: 50, width: 4000 };

/** The most urgent first. */
export function workLines(
  { actions, questions, closed, blocks, waits, deliverables }: Work,
  limits: ListLimits,
): Text[] {
  const { count, width } = limits;
  const each = <T>(
    items: readonly T[],
    line: (item: T, limits: ListLimits) => Text,
    more: (rest: number) => Text,
  ): Text[] => [
    ...items.slice(0, count).map((item) => line(item, limits)),
    ...(items.length > count ? [more(items.length - count)] : []),
  ];
  const group = (lead: Text, test: (action: Action) => boolean, most = count): Text[] => {
    const named = actions.filter(test).map((action) => actionName(action, Math.min(width, 160)));
    return named.length > 0 ? [msg`${lead}: ${listSome(named, most)}.`] : [];
  };
  const delivered = deliverables.map((item) => deliverableName(item, Math.min(width, 100)));
  return [
    ...group(
      msg`Unconfirmed actions, which may have happened. Settle each with a probe or the user before it runs again`,
      ({ state }) => state === 'unconfirmed',
      Math.max(count, 3),
    ),
    ...group(msg`Actions that are still running`, ({ state }) => state === 'running'),
    ...each(closed, closedLine, (rest) => msg`\`baton status\` lists ${rest} more answers and results.`),
    ...each(questions, questionLine, (rest) => msg`\`baton status\` lists ${rest} more open questions.`),
    ...each(blocks, blockLine, (rest) => msg`\`baton status\` lists ${rest} more blocks.`),
    ...each(waits, waitLine, (rest) => msg`\`baton status\` lists ${rest} more waits.`),
    ...group(
      msg`Actions that the user has not approved`,
      (action) => action.state === 'awaiting-approval' || (action.state === 'not-done' && !isSafeToRun(action)),
    ),
    ...group(msg`Done actions, not to be repeated (\`baton action list\` has all)`, ({ state }) => state === 'done'),
    ...group(msg`Safe to run next with \`baton action run\`, since they did not happen`, isSafeToRun),
    ...(delivered.length > 0 ? [msg`Delivered: ${listSome(delivered, count)}.`] : []),
  ];
}

function questionLine({ id, text, options }: PendingItem, { count, width }: ListLimits): Text {
  const question = msg`Open question ${id}, for the user to answer: ${quote(text, width)}`;
  const choices = options.map((option, index) => msg`${`${index + 1}. `}${quote(option, width / 2)}`);
  return sentences(question, choices.length > 0 && msg`Options: ${listSome(choices, count + 1)}.`);
}

function blockLine({ id, text }: PendingItem, { width }: ListLimits): Text {
  return msg`Blocked (${id}): ${quote(text, width)}`;
}

function waitLine(wait: Work['waits'][number], { width }: ListLimits): Text {
  const line = msg`Waiting (${wait.id}) for ${quote(wait.text, width)}`;
  return needsPollingPermission(wait) ? msg`${line}. The user has not allowed its command to be polled.` : line;
}

export function closedLine({ id, kind, text, closed }: PendingItem, { width }: ListLimits): Text {
  const subject = quote(text, width);
  const answer = closed?.answer ? quote(closed.answer, 2 * width) : undefined;
  if (kind === 'question') {
    return answer
      ? msg`The user answered question ${id}, ${subject}, with: ${answer}`
      : msg`The user dropped question ${id}, ${subject}.`;
  }
  const lead = kind === 'wait' ? msg`The wait for ${subject} is over.` : msg`No longer blocked by ${subject}.`;
  return sentences(lead, answer && msg`Its command printed: ${answer}`);
}

export function actionName({ key, command }: Action, width: number): string {
  return `${quoted(key, 200)}${command ? ` (${quoted(command.text, width)})` : ''}`;
}

function deliverableName({ id, title, path, draft, file }: Deliverable, width: number): Text {
  const change = { unchanged: undefined, changed: msg`file changed`, gone: msg`file gone` }[file];
  const remarks = commaList([id, quoted(path, width), draft ? msg`draft` : msg`final`, change]);
  return msg`${quoted(title, width)} (${remarks})`;
}

/** Baton's own words, such as a run's question, stay translatable unless they have to be clipped or escaped. */
function quote(text: Text, bytes: number): Text {
  const plain = quoted(english(text), bytes);
  return plain === `"${english(text)}"` ? msg`"${text}"` : plain;
}
