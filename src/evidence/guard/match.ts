// Finds each entry of an earlier feature list in a later one, although most lists have no ids.
import { groupBy } from '../../base/group-by';
import { wordingOfFeature, type Feature } from '../../notes/features/feature';

/** The share of letter pairs that a reworded title is taken to keep. */
const ALIKE = 0.4;
/** How many new entries one old entry is compared with. */
const CANDIDATES = 50;

export function matchEntries<T extends Feature>(before: readonly T[], after: readonly T[]): Map<T, T> {
  const matches = new Map<T, T>();
  const free = new Set(after);
  const pair = (old: T, now: T | undefined): void => {
    if (now && free.delete(now)) matches.set(old, now);
  };
  const stepsUses = groupBy(before, ({ steps }) => steps.join('\n'));
  // From the surest sign to the weakest.
  const signs: ((feature: T) => string | null)[] = [
    (feature) => [wordingOfFeature(feature), feature.ownId, feature.category].join('\0'),
    wordingOfFeature,
    ({ title }) => title,
    ({ ownId }) => ownId,
    ({ steps }) => (steps.length > 0 && stepsUses.get(steps.join('\n'))?.length === 1 ? steps.join('\n') : null),
  ];
  for (const signOf of signs) {
    const bySign = groupBy(free, signOf);
    for (const old of before) {
      const sign = matches.has(old) ? null : signOf(old);
      if (sign) pair(old, bySign.get(sign)?.shift());
    }
  }

  const anchors = new Map([...matches].map(([old, now]) => [now, old]));
  const newGaps = gapsOf(after, (feature) => anchors.get(feature));
  for (const [anchor, lost] of gapsOf(before, (feature) => (matches.has(feature) ? feature : undefined))) {
    const found = newGaps.get(anchor) ?? [];
    // New entries go at the end of their category. Anywhere else, one in another's very place is its rewording.
    const last = found.length === lost.length ? found.at(-1) : undefined;
    const isSwap = last !== undefined && after[after.indexOf(last) + 1]?.category === last.category;
    for (const [index, old] of lost.entries()) {
      pair(
        old,
        isSwap && old.ownId === null
          ? found[index]
          : mostAlike(
              old,
              found.filter((now) => free.has(now)),
            ),
      );
    }
  }
  return matches;
}

/** The unmatched entries, by the earlier version of the matched entry that they follow. */
function gapsOf<T>(list: readonly T[], anchorOf: (item: T) => T | undefined): Map<T | undefined, T[]> {
  let gap: T[] = [];
  const gaps = new Map<T | undefined, T[]>([[undefined, gap]]);
  for (const item of list) {
    const anchor = anchorOf(item);
    if (anchor) gaps.set(anchor, (gap = []));
    else gap.push(item);
  }
  return gaps;
}

function mostAlike<T extends Feature>(old: T, candidates: readonly T[]): T | undefined {
  const own = letterPairs(old.title);
  return candidates
    .slice(0, CANDIDATES)
    .filter(({ ownId }) => ownId === null || old.ownId === null)
    .map((feature) => {
      const other = letterPairs(feature.title);
      return { feature, likeness: (2 * [...own].filter((pair) => other.has(pair)).length) / (own.size + other.size) };
    })
    .filter(({ likeness }) => likeness >= ALIKE)
    .sort((a, b) => b.likeness - a.likeness)[0]?.feature;
}

/** Pairs rather than words, since Chinese has no spaces. */
function letterPairs(title: string): Set<string> {
  const letters = title.toLowerCase().slice(0, 300);
  return new Set(Array.from({ length: letters.length - 1 }, (_, index) => letters.slice(index, index + 2)));
}
