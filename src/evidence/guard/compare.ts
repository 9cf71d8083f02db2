// Compares two versions of a feature list. Most lists have no ids, so entries are matched by content.
import { groupBy } from '../../base/aggregate';
import { andList, msg, type Text } from '../../base/message';
import { clip } from '../../base/text';
import { setAsideAs, wordingOfFeature, type Feature } from '../../notes/features/feature';

export interface Violation {
  kind: 'deleted' | 'edited' | 'reordered' | 'check-changed' | 'set-aside';
  /** The feature's id and title in the earlier version. */
  feature: string;
  title: string;
  message: Text;
  /** The entry's current line. For a deleted entry, the line of the entry before it. */
  line: number;
}

/** A violation, with the entries that it is about. */
export interface ListChange<T extends Feature = Feature> {
  violation: Violation;
  old: T;
  /** Undefined if the entry was deleted. */
  now: T | undefined;
  /** For a moved entry, the entry that it now follows, or null at the top. */
  follows?: T | null;
}

const GUARDED = {
  title: 'title',
  detail: 'description',
  steps: 'steps',
  ownId: 'id',
  ownCategory: 'category',
} as const;
const COMPARED = ['title', 'detail', 'ownId', 'ownCategory', 'priority', 'verify', 'status'] as const;

/** Adding entries, fields or notes and changing `passes` are not violations. */
export function compareLists(before: readonly Feature[], after: readonly Feature[]): Violation[] {
  return findChanges(before, after).map(({ violation }) => violation);
}

export function findChanges<T extends Feature>(before: readonly T[], after: readonly T[]): ListChange<T>[] {
  if (before.every((old, index) => isKept(old, after[index]))) return [];
  const matches = matchEntries(before, after);
  const moved = outOfOrder(before, after, matches);
  const listed = new Set(after.map(wordingOfFeature));
  const displaced = displacedIn(matches, after);
  let line = 1;
  return before.flatMap((old): ListChange<T>[] => {
    const now = matches.get(old);
    line = now?.line ?? line;
    const follows = now && moved.has(old) ? (after[after.indexOf(now) - 1] ?? null) : undefined;
    const problems = now
      ? describeEdits(displaced.has(old) ? { ...old, ownId: now.ownId } : old, now, moved.has(old))
      : describeDeletion(old, listed);
    return problems.map(([kind, message]) => ({
      violation: { kind, feature: old.id, title: old.title, message, line },
      old,
      now,
      follows: kind === 'reordered' ? follows : undefined,
    }));
  });
}

/** The entries whose ids have gone to new entries, as when a merge makes two ids distinct. Swapped ids do not count. */
function displacedIn(matches: ReadonlyMap<Feature, Feature>, after: readonly Feature[]): Set<Feature> {
  const renamed = [...matches].filter(
    ([old, now]) => old.ownId !== null && now.ownId !== null && old.ownId !== now.ownId,
  );
  const fromRenamed = new Set(renamed.map(([, now]) => now));
  const taken = new Set(after.filter((now) => !fromRenamed.has(now)).map(({ ownId }) => ownId));
  const displaced = new Set<Feature>();
  for (const [old, now] of renamed) {
    if (!taken.has(old.ownId) || taken.has(now.ownId)) continue;
    displaced.add(old);
    taken.add(now.ownId);
  }
  return displaced;
}

function describeDeletion(old: Feature, listed: ReadonlySet<string>): [Violation['kind'], Text][] {
  const [id, title] = [old.id, clip(old.title, 120)];
  return listed.has(wordingOfFeature(old))
    ? [['deleted', msg`Feature ${id}, “${title}”, a duplicate, was deleted.`]]
    : [['deleted', msg`Feature ${id}, “${title}”, was deleted.`]];
}

function describeEdits(old: Feature, now: Feature, isMoved: boolean): [Violation['kind'], Text][] {
  const [id, title] = [old.id, clip(old.title, 120)];
  const found = new Map<Violation['kind'], Text>();
  const edited = editedFields(old, now);
  if (edited.length > 0 && now.title !== old.title) {
    found.set('edited', msg`Feature ${id}, “${title}”, now reads “${clip(now.title, 120)}”.`);
  } else if (edited.length > 0) {
    const fields = andList(edited);
    found.set('edited', msg`Feature ${id}, “${title}”, had its ${fields} changed.`);
  }
  if (isMoved) found.set('reordered', msg`Feature ${id}, “${title}”, was moved.`);
  else if (old.priority !== null && old.priority !== now.priority) {
    found.set('reordered', msg`Feature ${id}, “${title}”, was given another priority.`);
  }
  if (old.verify !== null && now.verify === null) {
    found.set('check-changed', msg`Feature ${id}, “${title}”, had its verify command removed.`);
  } else if (old.verify !== null && old.verify !== now.verify) {
    const command = clip(now.verify ?? '', 120);
    found.set('check-changed', msg`Feature ${id}, “${title}”, had its verify command changed to \`${command}\`.`);
  }
  const status = setAsideAs(now);
  if (status !== null && status !== setAsideAs(old)) {
    found.set('set-aside', msg`Feature ${id}, “${title}”, was set aside as “${status}”.`);
  }
  return [...found];
}

/** A quick test for the usual case, which avoids matching the entries. */
export function isUntouched(old: Feature, now: Feature | undefined): boolean {
  return (
    now?.steps.length === old.steps.length &&
    old.steps.every((step, index) => step === now.steps[index]) &&
    COMPARED.every((field) => old[field] === now[field])
  );
}

/** Giving an entry its first command is not a violation. */
function isKept(old: Feature, now: Feature | undefined): boolean {
  return isUntouched(old, now && old.verify === null && now.verify !== null ? { ...now, verify: null } : now);
}

function editedFields(old: Feature, now: Feature): Text[] {
  return (Object.keys(GUARDED) as (keyof typeof GUARDED)[])
    .filter((field) => old[field]?.length && JSON.stringify(old[field]) !== JSON.stringify(now[field]))
    .map((field) => GUARDED[field]);
}

/** The fewest moved entries that explain the new order: those outside a longest increasing subsequence. */
function outOfOrder(
  before: readonly Feature[],
  after: readonly Feature[],
  matches: ReadonlyMap<Feature, Feature>,
): Set<Feature> {
  const positions = new Map(after.map((feature, index) => [feature, index]));
  interface Link {
    old: Feature;
    position: number;
    previous: Link | undefined;
  }
  const ends: Link[] = [];
  const moved = new Set<Feature>();
  for (const old of before) {
    const now = matches.get(old);
    if (!now) continue;
    const position = positions.get(now) ?? 0;
    const length = ends.findLastIndex((end) => end.position < position) + 1;
    ends[length] = { old, position, previous: ends[length - 1] };
    moved.add(old);
  }
  for (let link = ends.at(-1); link; link = link.previous) moved.delete(link.old);
  return moved;
}

/** The minimum share of letter pairs that a reworded title must keep. */
const MIN_SIMILARITY = 0.4;
/** How many new entries one old entry is compared with. */
const CANDIDATES = 50;

export function matchEntries<T extends Feature>(before: readonly T[], after: readonly T[]): Map<T, T> {
  const matches = new Map<T, T>();
  const free = new Set(after);
  const pair = (old: T, now: T | undefined): void => {
    if (now && free.delete(now)) matches.set(old, now);
  };
  const stepsUses = groupBy(before, ({ steps }) => steps.join('\n'));
  // From the most reliable key to the least.
  const keys: ((feature: T) => string | null)[] = [
    (feature) => [wordingOfFeature(feature), feature.ownId, feature.category].join('\0'),
    wordingOfFeature,
    ({ title }) => title,
    ({ ownId }) => ownId,
    ({ steps }) => (steps.length > 0 && stepsUses.get(steps.join('\n'))?.length === 1 ? steps.join('\n') : null),
  ];
  for (const keyOf of keys) {
    const byKey = groupBy(free, keyOf);
    for (const old of before) {
      const key = matches.has(old) ? null : keyOf(old);
      if (key) pair(old, byKey.get(key)?.shift());
    }
  }

  const anchors = new Map([...matches].map(([old, now]) => [now, old]));
  const newGaps = gapsOf(after, (feature) => anchors.get(feature));
  for (const [anchor, lost] of gapsOf(before, (feature) => (matches.has(feature) ? feature : undefined))) {
    const found = newGaps.get(anchor) ?? [];
    // New entries go at the end of their category. Elsewhere, an entry in another's exact position is a rewording.
    const last = found.length === lost.length ? found.at(-1) : undefined;
    const isSwap = last !== undefined && after[after.indexOf(last) + 1]?.category === last.category;
    const candidates = (): T[] => found.filter((now) => free.has(now));
    for (const [index, old] of lost.entries()) {
      pair(old, isSwap && old.ownId === null ? found[index] : mostSimilar(old, candidates()));
    }
  }
  return matches;
}

/** Groups the unmatched entries by the matched entry that they follow, in its earlier version. */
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

function mostSimilar<T extends Feature>(old: T, candidates: readonly T[]): T | undefined {
  const own = letterPairs(old.title);
  return candidates
    .slice(0, CANDIDATES)
    .filter(({ ownId }) => ownId === null || old.ownId === null)
    .map((feature) => {
      const other = letterPairs(feature.title);
      return { feature, similarity: (2 * [...own].filter((pair) => other.has(pair)).length) / (own.size + other.size) };
    })
    .filter(({ similarity }) => similarity >= MIN_SIMILARITY)
    .sort((a, b) => b.similarity - a.similarity)[0]?.feature;
}

/** Pairs rather than words, since Chinese has no spaces. */
function letterPairs(title: string): Set<string> {
  const letters = title.toLowerCase().slice(0, 300);
  return new Set(Array.from({ length: letters.length - 1 }, (_, index) => letters.slice(index, index + 2)));
}
