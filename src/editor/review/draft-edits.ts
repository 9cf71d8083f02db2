// Edits a draft that the user may have typed into: finishes or drops a step, or adds a quote from the transcript.
import { BatonError } from '../../base/errors';
import type { Activity } from '../../context/activity';
import type { HandoffDraft } from '../../handoff/prepare';
import { escapeLine } from '../../notes/outline/inline';
import { spliceLines } from '../../notes/outline/splice';
import { editNotes } from '../../notes/progress/edit';
import { readProgress, readWithOtherNotes, type Item } from '../../notes/progress/read';
import { wordingOf } from '../../notes/wording';

/** The share of a step's character pairs that an edited line must keep to be treated as that step. */
const MIN_SIMILARITY = 0.6;

export function openSteps({ file, facts }: HandoffDraft, text: string): Item[] {
  const { doing, next } = readWithOtherNotes(file, text, facts.around);
  return [...doing, ...next];
}

/** Finds the text that a step of `drafted` has in `edited`. Undefined if the user has deleted the step. */
export function findEditedStep(draft: HandoffDraft, drafted: string, edited: string, step: string): string | undefined {
  const present = openSteps(draft, edited).map(({ raw }) => raw);
  if (present.includes(step)) return step;
  const known = new Set(openSteps(draft, drafted).map(({ raw }) => raw));
  const pairs = Array.from({ length: Math.max(1, step.length - 1) }, (_, at) => step.slice(at, at + 2));
  const similarity = (raw: string): number =>
    step.includes(raw) ? 1 : pairs.filter((pair) => raw.includes(pair)).length / pairs.length;
  return present
    .filter((raw) => !known.has(raw) && similarity(raw) >= MIN_SIMILARITY)
    .sort((a, b) => similarity(b) - similarity(a))[0];
}

/** Moves or deletes the step, with the lines below it. Undefined if the text cannot be edited that way. */
export function closeStep(
  { file, facts }: HandoffDraft,
  text: string,
  step: string,
  action: 'finish' | 'drop',
): string | undefined {
  try {
    return editNotes(file, text, action === 'finish' ? { done: [step] } : { drop: [step] }, facts.around).text;
  } catch (error) {
    if (error instanceof BatonError) return undefined;
    throw error;
  }
}

/** A shorter request, such as "continue", says little without the request before it. */
const MIN_REQUEST_BYTES = 12;

/** Transcript text, which enters the notes only when a person adds it to the draft. */
export interface Quote {
  kind: 'request' | 'lastWords' | 'openTask';
  text: string;
}

export function quotesOf({ digest: { requests, lastWords, openTasks } }: Activity): Quote[] {
  const request = requests.findLast((text) => Buffer.byteLength(text) >= MIN_REQUEST_BYTES) ?? requests.at(-1);
  return [
    ...(request ? [{ kind: 'request', text: request } as const] : []),
    ...(lastWords ? [{ kind: 'lastWords', text: lastWords } as const] : []),
    ...openTasks.map((text) => ({ kind: 'openTask', text }) as const),
  ];
}

/** An open task becomes a next step. Other quotes go in the handoff's record, or last if the user deleted that. */
export function withQuote({ file, facts }: HandoffDraft, notes: string, { kind, text }: Quote): string {
  if (kind === 'openTask') return editNotes(file, notes, { next: [text] }, facts.around).text;
  const { log, outline, language } = readProgress(file, notes, facts.around.history);
  const record = log.newest?.isOwn ? log.newest : undefined;
  const lines = outline.lines.slice(0, record && record.end + 1);
  const items = record ? lines.slice(record.node.first + 1) : [];
  const [marker = '- '] = items.flatMap((line) => /^\s*[-*+] /.exec(line) ?? []);
  const say = wordingOf(language);
  const at = lines.findLastIndex((line) => line.trim()) + 1;
  const line = marker + say(kind) + say('colon') + escapeLine(text);
  return items.includes(line) ? notes : spliceLines(notes, at, 0, [line]);
}
