// Finds the same item in the three versions of a list, and orders the items of all three.
import { groupBy } from '../../base/aggregate';
import { SIDES, type Side, type Versions } from './versions';

/** An item in each version that has it. */
export type Aligned<T> = Versions<T | undefined>;

export interface Matcher<T> {
  /** Equal for the same item, unless it was reworded. Items in one list may share a key. */
  key(item: T): string;
  /** Equal for an item that has not changed at all. */
  content(item: T): string;
  /** From 0 to 1. It chooses among items with the same key. */
  overlap?(one: T, other: T): number;
  /** From 0, for another item, to 1. */
  rewording(old: T, now: T, side: Side): number;
  /** Whether `now` rewords `old` even if they share no word, since both sides have replaced just that item. */
  mayReplace?(old: T, now: T, side: Side): boolean;
  /** Whether two additions with the same key are one. By default they are. */
  isSameAddition?(ours: T, theirs: T): boolean;
  /** For two additions at one place. By default ours goes first. */
  theirsGoesFirst?(ours: T, theirs: T): boolean;
}

/** Every item that either side still has, in the merged order. */
export function alignLists<T>(lists: Versions<readonly T[]>, matcher: Matcher<T>): Aligned<T>[] {
  const old = lists.base.map((base): Aligned<T> => ({ base, ours: undefined, theirs: undefined }));
  const found = { ours: new Map<T, Aligned<T>>(), theirs: new Map<T, Aligned<T>>() };
  const link = (side: Side, item: T, aligned: Aligned<T>): void => {
    aligned[side] = item;
    found[side].set(item, aligned);
  };
  const added = (side: Side): T[] => lists[side].filter((item) => !found[side].has(item));

  for (const side of SIDES) {
    const pairs = pairByKey(lists.base, lists[side], matcher);
    const paired = new Set(pairs.values());
    const rest = lists[side].filter((item) => !paired.has(item));
    const lost = lists.base.filter((item) => !pairs.has(item));
    for (const [base, now] of bestPairs(lost, rest, (a, b) => matcher.rewording(a, b, side))) pairs.set(base, now);
    for (const aligned of old) {
      const item = aligned.base === undefined ? undefined : pairs.get(aligned.base);
      if (item !== undefined) link(side, item, aligned);
    }
  }
  for (const [ours, theirs] of pairByKey(added('ours'), added('theirs'), matcher)) {
    if (matcher.isSameAddition?.(ours, theirs) === false) continue;
    const aligned = { base: undefined, ours, theirs };
    for (const side of SIDES) link(side, aligned[side], aligned);
  }
  const replaced = replacedOnBothSides(lists, old, { ours: added('ours'), theirs: added('theirs') }, matcher);
  if (replaced) for (const side of SIDES) link(side, replaced[side], replaced.aligned);
  for (const side of SIDES) {
    for (const item of added(side)) link(side, item, { base: undefined, ours: undefined, theirs: undefined });
  }
  const inOrder = (side: Side): Aligned<T>[] => lists[side].flatMap((item) => found[side].get(item) ?? []);
  return interleave(old, { ours: inOrder('ours'), theirs: inOrder('theirs') }, matcher);
}

function pairByKey<T>(before: readonly T[], after: readonly T[], matcher: Matcher<T>): Map<T, T> {
  const pairs = new Map<T, T>();
  const unchanged = groupBy(after, (item) => matcher.content(item));
  for (const item of before) {
    const same = unchanged.get(matcher.content(item))?.shift();
    if (same !== undefined) pairs.set(item, same);
  }
  const changed = groupBy([...unchanged.values()].flat(), (item) => matcher.key(item));
  const rest = before.filter((item) => !pairs.has(item));
  for (const [key, items] of groupBy(rest, (item) => matcher.key(item))) {
    const score = (one: T, other: T): number => 1 + (matcher.overlap?.(one, other) ?? 0);
    for (const [item, same] of bestPairs(items, changed.get(key) ?? [], score)) pairs.set(item, same);
  }
  return pairs;
}

/** Pairs the highest scores first. A score of 0 is no pair. */
export function bestPairs<T>(before: readonly T[], after: readonly T[], score: (old: T, now: T) => number): Map<T, T> {
  const scored = before.flatMap((old) =>
    after.map((now) => ({ old, now, value: score(old, now) })).filter(({ value }) => value > 0),
  );
  const [pairs, taken] = [new Map<T, T>(), new Set<T>()];
  for (const { old, now } of scored.sort((a, b) => b.value - a.value)) {
    if (pairs.has(old) || taken.has(now)) continue;
    pairs.set(old, now);
    taken.add(now);
  }
  return pairs;
}

/** The one item for which each side has put one of its own, in the same place. */
function replacedOnBothSides<T>(
  lists: Versions<readonly T[]>,
  old: readonly Aligned<T>[],
  added: Record<Side, T[]>,
  matcher: Matcher<T>,
): (Record<Side, T> & { aligned: Aligned<T> }) | undefined {
  const index = old.findIndex(({ ours, theirs }) => ours === undefined && theirs === undefined);
  const [aligned, base, ours, theirs] = [old[index], lists.base[index], lists.ours[index], lists.theirs[index]];
  if (!aligned || base === undefined || ours === undefined || theirs === undefined) return undefined;
  const replaces = (side: Side, now: T): boolean =>
    lists[side].length === old.length &&
    added[side].length === 1 &&
    added[side][0] === now &&
    matcher.mayReplace?.(base, now, side) === true;
  return replaces('ours', ours) && replaces('theirs', theirs) ? { aligned, ours, theirs } : undefined;
}

/** Starts from the side that has reordered the list. The other's items follow what they follow there. */
function interleave<T>(
  old: readonly Aligned<T>[],
  sides: Record<Side, Aligned<T>[]>,
  matcher: Matcher<T>,
): Aligned<T>[] {
  const isReordered = (side: Side): boolean => {
    const kept = old.filter((aligned) => aligned[side] !== undefined);
    return sides[side].filter(({ base }) => base !== undefined).some((aligned, index) => aligned !== kept[index]);
  };
  const [lead, other]: [Side, Side] =
    isReordered('theirs') && !isReordered('ours') ? ['theirs', 'ours'] : ['ours', 'theirs'];
  const merged = [...sides[lead]];
  const staysBefore = (placed: Aligned<T> | undefined, item: Aligned<T>): boolean => {
    if (!placed || placed[other] !== undefined) return false;
    const [ours, theirs] = [placed.ours ?? item.ours, placed.theirs ?? item.theirs];
    const isTheirsFirst =
      ours !== undefined && theirs !== undefined && matcher.theirsGoesFirst?.(ours, theirs) === true;
    return isTheirsFirst === (lead === 'theirs');
  };
  let next = 0;
  for (const item of sides[other]) {
    if (item[lead] !== undefined) next = (merged[next] === item ? next : merged.indexOf(item)) + 1;
    else {
      while (item.base === undefined && staysBefore(merged[next], item)) next++;
      merged.splice(next++, 0, item);
    }
  }
  return merged;
}

/** The share of the parts that two items have in common, from 0 to 1. */
export function overlapOf(one: readonly string[], other: readonly string[]): number {
  const [ours, theirs] = [new Set(one), new Set(other)];
  return (2 * [...ours].filter((part) => theirs.has(part)).length) / (ours.size + theirs.size || 1);
}

/** A reworded item keeps at least this much of its words, or of what is below it. */
const MIN_KEPT = 0.5;

/** A `rewording` score from measures of likeness. */
export function bestLikeness(...likenesses: number[]): number {
  const best = Math.max(...likenesses);
  return best >= MIN_KEPT ? best : 0;
}
