// Finishes or drops a step in a draft that the user may have typed into, even on the step's own line.
import { BatonError } from '../../base/errors';
import type { HandoffDraft } from '../../handoff/prepare';
import { editNotes } from '../../notes/progress/edit';
import { readAmong, type Item } from '../../notes/progress/read';

/** The share of a step's letter pairs that a line must still have to be that step, reworded. */
const SAME_STEP = 0.6;

export function openSteps({ file, facts }: HandoffDraft, text: string): Item[] {
  const { doing, next } = readAmong(file, text, facts.around);
  return [...doing, ...next];
}

/** The step of `drafted` as it reads in `edited`. Undefined if the user has deleted it. */
export function asEdited(draft: HandoffDraft, drafted: string, edited: string, step: string): string | undefined {
  const present = openSteps(draft, edited).map(({ raw }) => raw);
  if (present.includes(step)) return step;
  const known = new Set(openSteps(draft, drafted).map(({ raw }) => raw));
  const pairs = Array.from({ length: Math.max(1, step.length - 1) }, (_, at) => step.slice(at, at + 2));
  const share = (raw: string): number =>
    step.includes(raw) ? 1 : pairs.filter((pair) => raw.includes(pair)).length / pairs.length;
  return present.filter((raw) => !known.has(raw) && share(raw) >= SAME_STEP).sort((a, b) => share(b) - share(a))[0];
}

/** The step moves or goes with the lines below it. Undefined if the text is in no shape for that. */
export function settleStep(
  { file, facts }: HandoffDraft,
  text: string,
  step: string,
  fate: 'finish' | 'drop',
): string | undefined {
  try {
    return editNotes(file, text, fate === 'finish' ? { done: [step] } : { drop: [step] }, facts.around).text;
  } catch (error) {
    if (error instanceof BatonError) return undefined;
    throw error;
  }
}
