// One step of the guard: from the baselines before and a list as it stands, the baseline after. That is the list with
// every change undone that nobody has accepted, so it keeps what was added, and is what Repair would write.
import { FileError } from '../../base/errors';
import { setPasses } from '../../notes/features/edit';
import type { Entry } from '../../notes/features/read';
import { findChanges, type Change } from './compare';
import { withFirstForms, type Knowledge } from './first-forms';
import { matchEntries } from './match';
import { mendList } from './mend';
import { parseVersion, type Version } from './version';
import { isWaived, waiverFor } from './waivers';

export interface Settled {
  baseline: Version;
  /** The changes that stand, and those that were undone, each with the version that it was made to. */
  waived: Change<Entry>[];
  undone: { old: Version; change: Change<Entry> }[];
}

/** A merge has several `olds`, and must keep the promises of each. */
export function settle(olds: readonly Version[], now: Version, knowledge: Knowledge): Settled {
  const settled: Settled = { baseline: now, waived: [], undone: [] };
  const hasWaiver = (change: Change): boolean => isWaived(knowledge.waivers, waiverFor(change));
  const sides = olds.map((old) => ({ old, changes: findChanges(old.items, now.items) }));
  for (const { old, changes } of sides.toReversed()) {
    // Two orders cannot both be kept, so that of either side will do.
    const isPlacedByOther = ({ now: entry, follows }: Change<Entry>): boolean =>
      follows !== undefined &&
      sides.some(
        (other) =>
          other.old !== old &&
          other.changes.every((found) => found.follows === undefined) &&
          [...matchEntries(other.old.items, now.items).values()].some((known) => known === entry),
      );
    const open = changes.filter((change) => !hasWaiver(change) && !isPlacedByOther(change));
    settled.waived.push(...changes.filter(hasWaiver));
    settled.undone.push(...open.map((change) => ({ old, change })));
    if (open.length === 0) continue;
    const keyOf = (change: Change<Entry>): string => `${change.old.node.offset} ${change.violation.kind}`;
    const keys = new Set(open.map(keyOf));
    settled.baseline = undo(old, settled.baseline, (change) => !keys.has(keyOf(change)) || hasWaiver(change));
  }
  const earlier = olds.flatMap(({ items }) => items);
  return { ...settled, baseline: withFirstForms(earlier, settled.baseline, knowledge) };
}

/** A list that has changed its shape too much leaves the baseline as it was. */
function undo(old: Version, now: Version, isSpared: (change: Change<Entry>) => boolean): Version {
  try {
    let mended = parseVersion('', mendList(old, now, isSpared));
    if (!findChanges(old.items, mended.items).every(isSpared)) return old;
    if (added(old, mended) !== added(old, now)) return old;
    // A pass that came with a weaker command is no pass of the command that is put back.
    for (const change of findChanges(old.items, now.items)) {
      if (change.violation.kind !== 'check-changed' || isSpared(change) || change.old.passes) continue;
      const entry = matchEntries(old.items, mended.items).get(change.old);
      if (entry?.passes) mended = parseVersion('', setPasses('', mended.text, entry, false));
    }
    return mended;
  } catch (error) {
    if (error instanceof FileError) return old;
    throw error;
  }
}

export function added(baseline: Version, { items }: Version): number {
  return items.length - matchEntries(baseline.items, items).size;
}
