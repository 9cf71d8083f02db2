// Finds the item that a text or a step number refers to.
import { escapeLine, plainText, withoutPercent } from '../outline/inline';
import type { Current } from './current';
import type { Item, ListKind, Progress } from './read';
import { keyOf, ORIGIN, similarity, stemmedKeyOf } from './similarity';

export const OPEN_KINDS = ['doing', 'next', 'issues', 'stillOpen'] as const;

export type Kinds = readonly (ListKind | 'stillOpen')[];

/** Omits the done items of old entries. */
function currentItems(progress: Progress, kinds: Kinds): Item[] {
  return kinds
    .flatMap((kind) => progress[kind])
    .filter((item) => item.status !== 'done' || !item.entry || item.entry === progress.log.newest);
}

/** The items equivalent to `text`. A longer item does not match: finishing part of a step does not finish it. */
export function matchSame(progress: Progress, kinds: Kinds, text: string): Item[] {
  const wanted = plainText(escapeLine(text));
  const items = currentItems(progress, kinds);
  for (const simplify of [String, keyOf, stemmedKeyOf]) {
    const key = simplify(wanted);
    const found = items.filter((item) => simplify(item.text) === key);
    if (found.length > 0) return found;
  }
  // `text` may omit a trailing remark, as long as only one item matches.
  const found = items.filter(
    (item) => keyOf(item.text.replace(/ ?[(（][^()（）]*[)）]$| [–—] .*/, '')) === keyOf(wanted),
  );
  return found.length === 1 ? found : [];
}

/** The open items or lessons equivalent to `text`, else those that contain its words. */
export function matchPart(progress: Progress, text: string): Item[] {
  const kinds = [...OPEN_KINDS, 'lessons'] as const;
  const same = matchSame(progress, kinds, text);
  const words = keyOf(plainText(escapeLine(text)));
  if (same.length > 0 || !/\p{L}/u.test(words)) return same;
  // Chinese and Japanese have no spaces to mark where a word ends.
  const part = /^[ -~]+$/.test(words) ? ` ${words} ` : words;
  return currentItems(progress, kinds).filter((item) =>
    ` ${keyOf(item.text).replace(/[ -~]+/g, ' $& ')} ${keyOf(item.text)} `.includes(part),
  );
}

/** The open steps similar to `text`, best match first. Empty if `text` identifies an open item exactly. */
export function similarSteps(progress: Progress, text: string): Item[] {
  if (/^\d+$/.test(text.trim()) || matchSame(progress, OPEN_KINDS, text).length > 0) return [];
  const said = plainText(escapeLine(text));
  return currentItems(progress, ['doing', 'next'])
    .map((item) => ({ item, score: similarity(said, withoutPercent(item.text.replace(ORIGIN, ''))) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}

/** The open steps in the order of their numbers: the next steps from 1, and then those in progress. */
export function numberedSteps({ next, doing }: Current): Item[] {
  return [...next, ...doing];
}

export function numberOf(progress: Current, step: Item): number {
  return numberedSteps(progress).indexOf(step) + 1;
}

/** The open step with this number, if `text` is just a number. */
export function stepAt(progress: Current, text: string): Item | undefined {
  return /^\d+$/.test(text.trim()) ? numberedSteps(progress)[Number(text) - 1] : undefined;
}
