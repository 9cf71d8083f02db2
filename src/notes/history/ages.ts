// The age of each line of a file.
import { msg, plural, type Text } from '../../base/message';
import { linesOf } from '../../base/text';
import { blameNext, wroteWords, type Revision } from './blame';
import type { FileHistory } from './read';

export interface Age {
  /** When the line was written. Null if unknown. */
  written: string | null;
  /** How many sessions have written to the file since. Null if the file has only one revision. */
  age: number | null;
  /** A sort key that increases with the time of writing. Comparable across files. */
  order: number;
  /** Set if the previous revision was on another branch: the `order` of the last revision that the author saw. */
  follows?: number | undefined;
}

export interface LineAges {
  /** The `order` of the newest line. */
  lastOrder: number;
  ageAt: (line: number) => Age;
  writtenAt: (line: number) => Revision | undefined;
}

const UNKNOWN: Age = { written: null, age: null, order: 0 };
/** Each commit counts as a session. Baton's record has every save, so there a session ends at a pause this long. */
const PAUSE_MS = 30 * 60_000;

/** Old enough to be shown with its age. */
export function isOld({ age }: Pick<Age, 'age'>): boolean {
  return age !== null && age > 1;
}

export function describeAge({ age, written }: Pick<Age, 'age' | 'written'>): Text {
  if (age === 0) return msg`written in the last session`;
  const sessions = plural(age ?? 0, 'session');
  // If only part of the history was read, the oldest lines may be much older.
  return written === null ? msg`${sessions} old or more` : msg`${sessions} old`;
}

/** Lines count from 0. */
export function agesOf(text: string, history: FileHistory | undefined): LineAges {
  if (!history || (history.revisions.length === 0 && !history.isWhole)) {
    return { lastOrder: 0, ageAt: () => UNKNOWN, writtenAt: () => undefined };
  }
  const blame = blameNext([history], linesOf(text), history.revisions.length);
  const unsaved = wroteWords(blame, history.revisions.length) ? [{ commit: null, time: history.saved }] : [];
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
