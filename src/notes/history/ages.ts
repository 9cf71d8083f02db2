// How old each line of a file is now.
import { linesOf, plural } from '../../base/text';
import { blameNext, hasWordsBy, type Revision } from './blame';
import type { FileHistory } from './read';

export interface Age {
  /** When it was written. Null if that is not known. */
  written: string | null;
  /** How many sessions have written to the file since. Null if history cannot tell its lines apart. */
  age: number | null;
  /** What was written later has a greater one, across files too. */
  order: number;
  /** Where its writer was on another branch than the one before: the `order` of the last that they saw. */
  follows?: number | undefined;
}

export interface LineAges {
  /** The `order` of the newest line. */
  lastOrder: number;
  ageAt: (line: number) => Age;
  writtenAt: (line: number) => Revision | undefined;
}

const UNKNOWN: Age = { written: null, age: null, order: 0 };
/** A commit counts as a session. Baton's record has every save, so there only a pause ends one. */
const PAUSE_MS = 30 * 60_000;

/** Old enough to be shown with its age. */
export function isOld({ age }: Pick<Age, 'age'>): boolean {
  return age !== null && age > 1;
}

export function describeAge({ age, written }: Pick<Age, 'age' | 'written'>): string {
  if (age === 0) return 'written in the last session';
  // Where only a part of the history was read, its oldest lines may be much older.
  return `${plural(age ?? 0, 'session')} old${written === null ? ' or more' : ''}`;
}

/** Lines count from 0. */
export function agesOf(text: string, history: FileHistory | undefined): LineAges {
  if (!history || (history.revisions.length === 0 && !history.isWhole)) {
    return { lastOrder: 0, ageAt: () => UNKNOWN, writtenAt: () => undefined };
  }
  const blame = blameNext([history], linesOf(text), history.revisions.length);
  const unsaved = hasWordsBy(blame, history.revisions.length) ? [{ commit: null, time: history.saved }] : [];
  const revisions = [...history.revisions, ...unsaved];
  const ages = agesOfRevisions(revisions, history.isWhole);
  const originOf = (line: number): number => Math.min(blame.origins[line] ?? 0, revisions.length - 1);
  return {
    lastOrder: ages.at(-1)?.order ?? 0,
    ageAt: (line) => ages[originOf(line)] ?? UNKNOWN,
    writtenAt: (line) => (history.isWhole || originOf(line) > 0 ? revisions[originOf(line)] : undefined),
  };
}

function agesOfRevisions(revisions: readonly Revision[], isWhole: boolean): Age[] {
  let [order, session] = [0, 0];
  const counted = revisions.map(({ commit, time }, index) => {
    const moment = Date.parse(time);
    if (commit !== null || revisions[index - 1]?.commit !== null || moment - order > PAUSE_MS) session++;
    order = Math.max(order + 1, moment);
    return {
      written: isWhole || index > 0 ? new Date(moment).toISOString().replace(/\.\d+/, '') : null,
      session,
      order,
    };
  });
  return counted.map(({ written, order, session: own }, index) => ({
    written,
    order,
    follows: counted[revisions[index]?.follows ?? -1]?.order,
    age: revisions.length > 1 ? session - own : null,
  }));
}
