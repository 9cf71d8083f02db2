// Compares two versions of a feature list.
import { clip } from '../../base/text';
import { wordingOfFeature, type Feature } from '../../notes/features/feature';
import { matchEntries } from './match';

export interface Violation {
  kind: 'deleted' | 'edited' | 'reordered' | 'check-changed';
  /** Its id and title in the earlier version. */
  feature: string;
  title: string;
  message: string;
  /** Where it stands now, or would. */
  line: number;
}

const GUARDED = {
  title: 'title',
  detail: 'description',
  steps: 'steps',
  ownId: 'id',
  ownCategory: 'category',
} as const;
const COMPARED = ['title', 'detail', 'ownId', 'ownCategory', 'priority', 'verify'] as const;

/** Added entries, added fields, notes and passes are no violation. */
export function compareLists(before: readonly Feature[], after: readonly Feature[]): Violation[] {
  if (before.every((old, index) => isUntouched(old, after[index]))) return [];
  const matches = matchEntries(before, after);
  const moved = outOfOrder(before, after, matches);
  const listed = new Set(after.map(wordingOfFeature));
  let line = 1;
  return before.flatMap((old): Violation[] => {
    const now = matches.get(old);
    line = now?.line ?? line;
    const violation = (kind: Violation['kind'], what: string): Violation => ({
      kind,
      feature: old.id,
      title: old.title,
      message: `Feature ${old.id}, “${clip(old.title, 120)}”, ${what}.`,
      line,
    });
    if (!now) {
      return [violation('deleted', listed.has(wordingOfFeature(old)) ? 'a duplicate, was deleted' : 'was deleted')];
    }
    const edited = editedFields(old, now);
    const rewording =
      now.title === old.title ? `had its ${edited.join(' and ')} changed` : `now reads “${clip(now.title, 120)}”`;
    const isReprioritised = old.priority !== null && old.priority !== now.priority;
    const command = now.verify === null ? 'removed' : `changed to \`${clip(now.verify, 120)}\``;
    return [
      ...(edited.length > 0 ? [violation('edited', rewording)] : []),
      ...(moved.has(old) || isReprioritised
        ? [violation('reordered', moved.has(old) ? 'was moved' : 'was given another priority')]
        : []),
      ...(old.verify !== null && old.verify !== now.verify
        ? [violation('check-changed', `had its verify command ${command}`)]
        : []),
    ];
  });
}

/** The usual case, which needs no search for where an entry went. */
function isUntouched(old: Feature, now: Feature | undefined): boolean {
  return (
    now?.steps.length === old.steps.length &&
    old.steps.every((step, index) => step === now.steps[index]) &&
    COMPARED.every((field) => old[field] === now[field])
  );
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
