// An entry or a command that is new on a branch may have a past elsewhere: on a branch that was squashed, in a commit
// that was reset, or in a run of `verify`. It is held to the form that it had there.
import { appendChild, parseJsonc, replaceValue } from '../../base/jsonc';
import { shortHash } from '../../git/repository';
import type { Feature } from '../../notes/features/feature';
import { member, type Entry } from '../../notes/features/read';
import { isUntouched, type Change } from './compare';
import { restoreMembers, splice } from './mend';
import { entryKey, type Pin } from './record';
import { parseVersion, type Version } from './version';
import { aspectOf, isWaived, markOf, waiverFor, type Waivers } from './waivers';

export interface FirstForms {
  /** The first command that each feature had in a commit. */
  commands: Record<string, string>;
  /** By the mark of an entry that was reworded or set aside: its mark and its text before that. */
  weakened: Record<string, { from: string; source: string }>;
}

export interface Knowledge extends FirstForms {
  waivers: Waivers[];
  pins: Record<string, Pin>;
}

const WEAKENINGS = ['edited', 'set-aside'] as const;

/** What to put back in the entry at `index`. */
type Correction = { index: number } & ({ command: string } | { kind: (typeof WEAKENINGS)[number]; source: string });

/** Tells whether none of the `earlier` entries has an aspect of an entry. */
export function newness(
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

function hasTwin({ title }: Feature, items: readonly Feature[]): boolean {
  let repeated = repeatedTitles.get(items);
  if (!repeated) {
    const seen = new Set<string>();
    repeated = new Set(items.flatMap((entry) => (seen.has(entry.title) ? entry.title : (seen.add(entry.title), []))));
    repeatedTitles.set(items, repeated);
  }
  return repeated.has(title);
}

/** A feature goes by its title, where no other has the same. */
export function commandKey(entry: Feature, items: readonly Feature[]): string {
  return hasTwin(entry, items) ? entryKey(entry) : shortHash(entry.title);
}

export function noteWeakening({ weakened }: FirstForms, old: Version, change: Change<Entry>): void {
  const kind = WEAKENINGS.find((name) => name === change.violation.kind);
  if (kind && change.now) {
    weakened[markOf(kind, change.now)] ??= { from: waiverFor(change)[0], source: sourceOf(old.text, change.old) };
  }
}

function pinOf(entry: Feature, items: readonly Feature[], { pins }: Knowledge): Pin | undefined {
  const byTitle = (): Pin | undefined => Object.values(pins).find(({ title }) => title === entry.title);
  return pins[entryKey(entry)] ?? (hasTwin(entry, items) ? undefined : byTitle());
}

function leadsTo(entry: Feature, from: string, to: string, { waivers }: Knowledge): boolean {
  const mark = (verify: string): string => markOf('check-changed', { ...entry, verify });
  return isWaived(waivers, [mark(from), mark(to)]);
}

/** The command that the feature is known to have had, if any. */
export function firstCommand(entry: Feature, items: readonly Feature[], knowledge: Knowledge): string | undefined {
  const [first, pinned] = [knowledge.commands[commandKey(entry, items)], pinOf(entry, items, knowledge)?.command];
  return first !== undefined && (pinned === undefined || !leadsTo(entry, first, pinned, knowledge)) ? first : pinned;
}

export function findCorrections(
  earlier: readonly Feature[],
  items: readonly Feature[],
  knowledge: Knowledge,
): Correction[] {
  const isNew = newness(earlier);
  return items.flatMap((entry, index): Correction[] => {
    if (isUntouched(entry, earlier[index])) return [];
    const corrections = WEAKENINGS.flatMap((kind): Correction[] => {
      const mark = markOf(kind, entry);
      const found = knowledge.weakened[mark];
      if (!found || !isNew(kind, entry) || isWaived(knowledge.waivers, [found.from, mark])) return [];
      return [{ index, kind, source: found.source }];
    });
    const { verify } = entry;
    if (corrections.length > 0 || verify === null || !isNew('check-changed', entry)) return corrections;
    const command = firstCommand(entry, items, knowledge) ?? verify;
    const isMeant =
      leadsTo(entry, command, verify, knowledge) ||
      leadsTo(entry, verify, command, knowledge) ||
      earlier.some((old) => old.title === entry.title && old.verify && leadsTo(entry, old.verify, verify, knowledge));
    return isMeant ? [] : [{ index, command }];
  });
}

export function withFirstForms(earlier: readonly Feature[], version: Version, knowledge: Knowledge): Version {
  // An entry's first command is found by its first words, so those come back in the first round.
  const round = (from: Version): Version => findCorrections(earlier, from.items, knowledge).reduce(correct, from);
  const once = round(version);
  return once === version ? once : round(once);
}

function correct(version: Version, correction: Correction): Version {
  const { text, items } = version;
  const entry = items[correction.index];
  if (!entry) return version;
  if ('command' in correction) return parseVersion('', withMember(text, entry, 'verify', correction.command));
  const { kind, source } = correction;
  const restored = restoreMembers(sourceOf(text, entry), kind, parseJsonc('', source), (node) =>
    sourceOf(source, { node }),
  );
  return parseVersion('', splice(text, entry.node, restored));
}

export function withMember(text: string, { node }: Entry, key: string, value: string): string {
  const present = member(node, [key], () => true)?.[1];
  return present ? replaceValue(text, present, value) : appendChild(text, node, value, key);
}

function sourceOf(text: string, { node }: Pick<Entry, 'node'>): string {
  return text.slice(node.offset, node.offset + node.length);
}
