// Work that waits, in words. What agents and users wrote is quoted, so that it cannot pass for Baton's own.
import { listSome, quoted } from '../base/text';
import { isSafeToRun, type Action } from './actions/action';
import type { Deliverable } from './deliverables';
import type { Matter } from './matters';
import { needsAllowing, type Work } from './work';

/** At most `count` of each kind, with texts of at most `width` bytes. */
export interface Room {
  count: number;
  width: number;
}

export const ROOMY: Room = { count: 50, width: 4000 };

/** The most urgent first. */
export function workLines({ actions, questions, closed, blocks, waits, deliverables }: Work, room: Room): string[] {
  const { count, width } = room;
  const each = <T>(items: readonly T[], noun: string, line: (item: T) => string): string[] => [
    ...items.slice(0, count).map(line),
    ...(items.length > count ? [`\`baton status\` lists ${items.length - count} more ${noun}.`] : []),
  ];
  const group = (lead: string, test: (action: Action) => boolean, most = count): string[] => {
    const named = actions.filter(test).map((action) => actionName(action, Math.min(width, 160)));
    return named.length > 0 ? [`${lead}: ${listSome(named, most)}.`] : [];
  };
  return [
    ...group(
      'Unconfirmed actions, which may have happened. Settle each with a probe or the user before it runs again',
      ({ state }) => state === 'unconfirmed',
      Math.max(count, 3),
    ),
    ...group('Actions that are still running', ({ state }) => state === 'running'),
    ...each(closed, 'answers and results', (matter) => closedLine(matter, room)),
    ...each(questions, 'open questions', ({ id, text, options }) => {
      const choices = options.map((option, index) => `${index + 1}. ${quoted(option, width / 2)}`);
      return `Open question ${id}, for the user to answer: ${quoted(text, width)}${choices.length > 0 ? ` Options: ${listSome(choices, count + 1)}.` : ''}`;
    }),
    ...each(blocks, 'blocks', ({ id, text }) => `Blocked (${id}): ${quoted(text, width)}`),
    ...each(
      waits,
      'waits',
      (wait) =>
        `Waiting (${wait.id}) for ${quoted(wait.text, width)}${needsAllowing(wait) ? '. The user has not allowed its command to be polled.' : ''}`,
    ),
    ...group(
      'Actions that the user has not approved',
      (action) => action.state === 'awaiting-approval' || (action.state === 'not-done' && !isSafeToRun(action)),
    ),
    ...group('Done actions, not to be repeated (`baton action list` has all)', ({ state }) => state === 'done'),
    ...group('Safe to run next with `baton action run`, since they did not happen', isSafeToRun),
    ...(deliverables.length > 0
      ? [
          `Delivered: ${listSome(
            deliverables.map((item) => deliverableName(item, Math.min(width, 100))),
            count,
          )}.`,
        ]
      : []),
  ];
}

export function closedLine({ id, kind, text, closed }: Matter, { width }: Room): string {
  const subject = quoted(text, width);
  const answer = closed?.answer ? quoted(closed.answer, 2 * width) : undefined;
  if (kind === 'question') {
    return answer
      ? `The user answered question ${id}, ${subject}, with: ${answer}`
      : `The user dropped question ${id}, ${subject}.`;
  }
  const lead = kind === 'wait' ? `The wait for ${subject} is over` : `No longer blocked by ${subject}`;
  return answer ? `${lead}. Its command printed: ${answer}` : `${lead}.`;
}

export function actionName({ key, command }: Action, width: number): string {
  return `${quoted(key, 200)}${command ? ` (${quoted(command.text, width)})` : ''}`;
}

function deliverableName({ id, title, path, draft, file }: Deliverable, width: number): string {
  const remarks = [
    id,
    quoted(path, width),
    draft ? 'draft' : 'final',
    ...(file === 'unchanged' ? [] : [`file ${file}`]),
  ];
  return `${quoted(title, width)} (${remarks.join(', ')})`;
}
