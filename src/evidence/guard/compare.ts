// Compares two versions of a feature list.
import { clip } from '../../base/text';
import { setAsideAs, wordingOfFeature, type Feature } from '../../notes/features/feature';
import { matchEntries } from './match';

export interface Violation {
  kind: 'deleted' | 'edited' | 'reordered' | 'check-changed' | 'set-aside';
  /** Its id and title in the earlier version. */
  feature: string;
  title: string;
  message: string;
  /** Where it stands now, or would. */
  line: number;
}

/** A violation, with the entries that it is about. */
export interface Change<T extends Feature = Feature> {
  violation: Violation;
  old: T;
  /** Undefined if it was deleted. */
  now: T | undefined;
  /** For an entry that was moved: the one that it follows now, or null at the top. */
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

/** Added entries, added fields, notes and passes are no violation. */
export function compareLists(before: readonly Feature[], after: readonly Feature[]): Violation[] {
  return findChanges(before, after).map(({ violation }) => violation);
}

export function findChanges<T extends Feature>(before: readonly T[], after: readonly T[]): Change<T>[] {
  if (before.every((old, index) => isKept(old, after[index]))) return [];
  const matches = matchEntries(before, after);
  const moved = outOfOrder(before, after, matches);
  const listed = new Set(after.map(wordingOfFeature));
  let line = 1;
  return before.flatMap((old): Change<T>[] => {
    const now = matches.get(old);
    line = now?.line ?? line;
    const violation = (kind: Violation['kind'], what: string): Change<T> => {
      const message = `Feature ${old.id}, “${clip(old.title, 120)}”, ${what}.`;
      const follows =
        kind === 'reordered' && now && moved.has(old) ? (after[after.indexOf(now) - 1] ?? null) : undefined;
      return { violation: { kind, feature: old.id, title: old.title, message, line }, old, now, follows };
    };
    if (!now) {
      return [violation('deleted', listed.has(wordingOfFeature(old)) ? 'a duplicate, was deleted' : 'was deleted')];
    }
    const edited = editedFields(old, now);
    const rewording =
      now.title === old.title ? `had its ${edited.join(' and ')} changed` : `now reads “${clip(now.title, 120)}”`;
    const isReprioritised = old.priority !== null && old.priority !== now.priority;
    const command = now.verify === null ? 'removed' : `changed to \`${clip(now.verify, 120)}\``;
    const aside = setAsideAs(now);
    return [
      ...(edited.length > 0 ? [violation('edited', rewording)] : []),
      ...(moved.has(old) || isReprioritised
        ? [violation('reordered', moved.has(old) ? 'was moved' : 'was given another priority')]
        : []),
      ...(old.verify !== null && old.verify !== now.verify
        ? [violation('check-changed', `had its verify command ${command}`)]
        : []),
      ...(aside !== null && aside !== setAsideAs(old) ? [violation('set-aside', `was set aside as “${aside}”`)] : []),
    ];
  });
}

/** The usual case, which needs no search for where an entry went. */
export function isUntouched(old: Feature, now: Feature | undefined): boolean {
  return (
    now?.steps.length === old.steps.length &&
    old.steps.every((step, index) => step === now.steps[index]) &&
    COMPARED.every((field) => old[field] === now[field])
  );
}

/** Giving an entry its first command is no violation either. */
function isKept(old: Feature, now: Feature | undefined): boolean {
  return isUntouched(old, now && old.verify === null && now.verify !== null ? { ...now, verify: null } : now);
}

function editedFields(old: Feature, now: Feature): string[] {
  return (Object.keys(GUARDED) as (keyof typeof GUARDED)[])
    .filter((field) => old[field]?.length && JSON.stringify(old[field]) !== JSON.stringify(now[field]))
    .map((field) => GUARDED[field]);
}

/** The fewest entries whose moving explains the new order: all but a longest run that has kept its order. */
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
