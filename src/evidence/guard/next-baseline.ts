// Computes the next baseline from the previous baselines and the current list. The result is the list with every
// unaccepted change undone, so it keeps added entries, and is what Repair would write.
import { FileError } from '../../base/errors';
import { setPasses } from '../../notes/features/edit';
import type { FeatureEntry } from '../../notes/features/read';
import { findChanges, matchEntries, type ListChange } from './compare';
import { withOriginals, type EntryHistory } from './originals';
import { repairListText } from './repair-text';
import { parseVersion, type ListVersion } from './version';
import { isWaived, waiverFor } from './waivers';

export interface BaselineStep {
  baseline: ListVersion;
  /** The accepted changes, and the undone changes with the version that each was made to. */
  waived: ListChange<FeatureEntry>[];
  undone: { old: ListVersion; change: ListChange<FeatureEntry> }[];
}

/** A merge has several `olds`, and must keep the entries of each. */
export function nextBaseline(olds: readonly ListVersion[], now: ListVersion, history: EntryHistory): BaselineStep {
  const step: BaselineStep = { baseline: now, waived: [], undone: [] };
  const hasWaiver = (change: ListChange): boolean => isWaived(history.waivers, waiverFor(change));
  const sides = olds.map((old) => ({ old, changes: findChanges(old.items, now.items) }));
  for (const { old, changes } of sides.toReversed()) {
    // A merge cannot keep two different orders, so either parent's order is accepted.
    const isPlacedByOther = ({ now: entry, follows }: ListChange<FeatureEntry>): boolean =>
      follows !== undefined &&
      sides.some(
        (other) =>
          other.old !== old &&
          other.changes.every((found) => found.follows === undefined) &&
          [...matchEntries(other.old.items, now.items).values()].some((known) => known === entry),
      );
    const open = changes.filter((change) => !hasWaiver(change) && !isPlacedByOther(change));
    step.waived.push(...changes.filter(hasWaiver));
    step.undone.push(...open.map((change) => ({ old, change })));
    if (open.length === 0) continue;
    const keyOf = (change: ListChange<FeatureEntry>): string => `${change.old.node.offset} ${change.violation.kind}`;
    const keys = new Set(open.map(keyOf));
    step.baseline = undo(old, step.baseline, (change) => !keys.has(keyOf(change)) || hasWaiver(change));
  }
  const earlier = olds.flatMap(({ items }) => items);
  return { ...step, baseline: withOriginals(earlier, step.baseline, history) };
}

/** Returns the old baseline if the list's structure has changed too much to repair. */
function undo(
  old: ListVersion,
  now: ListVersion,
  isSpared: (change: ListChange<FeatureEntry>) => boolean,
): ListVersion {
  try {
    let repaired = parseVersion('', repairListText(old, now, isSpared));
    if (!findChanges(old.items, repaired.items).every(isSpared)) return old;
    if (countAdded(old, repaired) !== countAdded(old, now)) return old;
    // A pass under the changed command does not count for the restored command.
    for (const change of findChanges(old.items, now.items)) {
      if (change.violation.kind !== 'check-changed' || isSpared(change) || change.old.passes) continue;
      const entry = matchEntries(old.items, repaired.items).get(change.old);
      if (entry?.passes) repaired = parseVersion('', setPasses('', repaired.text, entry, false));
    }
    return repaired;
  } catch (error) {
    if (error instanceof FileError) return old;
    throw error;
  }
}

export function countAdded(baseline: ListVersion, { items }: ListVersion): number {
  return items.length - matchEntries(baseline.items, items).size;
}
