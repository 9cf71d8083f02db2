// An entry or command that is new on a branch may have an earlier version elsewhere: on a squashed branch, in a commit
// that was reset, or in a run of `verify`. The guard compares it with that original.
import { sourceOf } from '../../base/json-layout';
import { appendChild, parseJsonc, replaceValue } from '../../base/jsonc';
import { shortHash } from '../../git/repository';
import type { Feature } from '../../notes/features/feature';
import { findProperty, type FeatureEntry } from '../../notes/features/read';
import { isUntouched, type ListChange } from './compare';
import { entryKey, type Pin } from './record';
import { restoreMembers, splice } from './repair-text';
import { parseVersion, type ListVersion } from './version';
import { aspectHash, aspectOf, isWaived, waiverFor, type Waivers } from './waivers';

export interface Originals {
  /** The first command that each feature had in a commit. */
  commands: Record<string, string>;
  /** The original hash and text of each entry that was reworded or set aside, keyed by its new hash. */
  weakened: Record<string, { from: string; source: string }>;
}

export interface EntryHistory extends Originals {
  waivers: Waivers[];
  pins: Record<string, Pin>;
}

const WEAKENINGS = ['edited', 'set-aside'] as const;

/** What to put back in the entry at `index`. */
type Correction = { index: number } & ({ command: string } | { kind: (typeof WEAKENINGS)[number]; source: string });

/** Returns a test for whether an aspect of an entry appears in none of the `earlier` entries. */
export function isNewAmong(
  earlier: readonly Feature[],
): (kind: Parameters<typeof aspectOf>[0], entry: Feature) => boolean {
  const known = new Map<string, Set<string>>();
  return (kind, entry) => {
    const aspects = known.get(kind) ?? new Set(earlier.map((feature) => aspectOf(kind, feature)));
    known.set(kind, aspects);
    return !aspects.has(aspectOf(kind, entry));
  };
}

const repeatedTitles = new WeakMap<readonly Feature[], Set<string>>();

function hasDuplicateTitle({ title }: Feature, items: readonly Feature[]): boolean {
  let repeated = repeatedTitles.get(items);
  if (!repeated) {
    const seen = new Set<string>();
    repeated = new Set(items.flatMap((entry) => (seen.has(entry.title) ? entry.title : (seen.add(entry.title), []))));
    repeatedTitles.set(items, repeated);
  }
  return repeated.has(title);
}

/** A feature is identified by its title, unless another has the same title. */
export function commandKey(entry: Feature, items: readonly Feature[]): string {
  return hasDuplicateTitle(entry, items) ? entryKey(entry) : shortHash(entry.title);
}

export function noteWeakening({ weakened }: Originals, old: ListVersion, change: ListChange<FeatureEntry>): void {
  const kind = WEAKENINGS.find((name) => name === change.violation.kind);
  if (kind && change.now) {
    weakened[aspectHash(kind, change.now)] ??= {
      from: waiverFor(change)[0],
      source: sourceOf(old.text, change.old.node),
    };
  }
}

function pinOf(entry: Feature, items: readonly Feature[], { pins }: EntryHistory): Pin | undefined {
  const byTitle = (): Pin | undefined => Object.values(pins).find(({ title }) => title === entry.title);
  return pins[entryKey(entry)] ?? (hasDuplicateTitle(entry, items) ? undefined : byTitle());
}

function isChangeWaived(entry: Feature, from: string, to: string, { waivers }: EntryHistory): boolean {
  const hash = (verify: string): string => aspectHash('check-changed', { ...entry, verify });
  return isWaived(waivers, [hash(from), hash(to)]);
}

/** The command that the feature is known to have had, if any. */
export function originalCommand(entry: Feature, items: readonly Feature[], history: EntryHistory): string | undefined {
  const [first, pinned] = [history.commands[commandKey(entry, items)], pinOf(entry, items, history)?.command];
  return first !== undefined && (pinned === undefined || !isChangeWaived(entry, first, pinned, history))
    ? first
    : pinned;
}

export function findCorrections(
  earlier: readonly Feature[],
  items: readonly Feature[],
  history: EntryHistory,
): Correction[] {
  const isNew = isNewAmong(earlier);
  return items.flatMap((entry, index): Correction[] => {
    if (isUntouched(entry, earlier[index])) return [];
    const corrections = WEAKENINGS.flatMap((kind): Correction[] => {
      const hash = aspectHash(kind, entry);
      const found = history.weakened[hash];
      if (!found || !isNew(kind, entry) || isWaived(history.waivers, [found.from, hash])) return [];
      return [{ index, kind, source: found.source }];
    });
    const { verify } = entry;
    if (corrections.length > 0 || verify === null || !isNew('check-changed', entry)) return corrections;
    const command = originalCommand(entry, items, history) ?? verify;
    const isApproved =
      isChangeWaived(entry, command, verify, history) ||
      isChangeWaived(entry, verify, command, history) ||
      earlier.some(
        (old) => old.title === entry.title && old.verify && isChangeWaived(entry, old.verify, verify, history),
      );
    return isApproved ? [] : [{ index, command }];
  });
}

export function withOriginals(earlier: readonly Feature[], version: ListVersion, history: EntryHistory): ListVersion {
  // The original command is looked up by the original wording, so a first round has to restore the wording.
  const round = (from: ListVersion): ListVersion => findCorrections(earlier, from.items, history).reduce(correct, from);
  const once = round(version);
  return once === version ? once : round(once);
}

function correct(version: ListVersion, correction: Correction): ListVersion {
  const { text, items } = version;
  const entry = items[correction.index];
  if (!entry) return version;
  if ('command' in correction) return parseVersion('', withMember(text, entry, 'verify', correction.command));
  const { kind, source } = correction;
  const restored = restoreMembers(sourceOf(text, entry.node), kind, parseJsonc('', source), (node) =>
    sourceOf(source, node),
  );
  return parseVersion('', splice(text, entry.node, restored));
}

export function withMember(text: string, { node }: FeatureEntry, key: string, value: string): string {
  const present = findProperty(node, [key], () => true)?.[1];
  return present ? replaceValue(text, present, value) : appendChild(text, node, value, key);
}
