// A waiver records that a person accepted one change to one entry. It identifies the entry by content, not by commit,
// so it survives a merge, a squash or a rebase, and does not cover other changes that an amend adds.
import { shortHash } from '../../git/repository';
import { setAsideAs, wordingOfFeature, type Feature } from '../../notes/features/feature';
import type { ListChange, Violation } from './compare';

/** The hashes of an entry's aspect before and after the change. */
export type Waiver = [from: string, to: string];

/** Maps each hash to the hash that replaced it. */
export type Waivers = Record<string, string>;

type Kind = Violation['kind'];

const GONE = 'gone';
const nameOf = ({ ownId, title }: Feature): string => ownId ?? title;
const wordsOf = (entry: Feature): unknown[] => ['words', wordingOfFeature(entry), entry.ownId, entry.ownCategory];

const ASPECTS: Record<Kind, (feature: Feature) => unknown[]> = {
  deleted: wordsOf,
  edited: wordsOf,
  reordered: (feature) => ['place', nameOf(feature), feature.priority],
  'check-changed': (feature) => ['command', nameOf(feature), feature.verify],
  'set-aside': (feature) => ['status', feature.title, setAsideAs(feature)],
};

/** The part of an entry that a kind of violation changes. */
export function aspectOf(kind: Kind, feature: Feature): string {
  return JSON.stringify(ASPECTS[kind](feature));
}

export function aspectHash(kind: Kind, feature: Feature): string {
  return shortHash(aspectOf(kind, feature));
}

export function waiverFor({ violation: { kind }, old, now, follows }: ListChange): Waiver {
  if (!now) return [aspectHash(kind, old), GONE];
  // The entry keeps its earlier name here, so that a rewording beside this change needs only its own waiver.
  const changed = kind === 'edited' ? now : { ...now, ownId: old.ownId, title: old.title };
  const place = follows === undefined ? '' : JSON.stringify(follows && nameOf(follows));
  return [aspectHash(kind, old), shortHash(aspectOf(kind, changed) + place)];
}

/** Returning to an earlier state removes the waiver for leaving that state. */
export function addWaiver(waivers: Waivers, [from, to]: Waiver): void {
  Reflect.deleteProperty(waivers, to);
  waivers[from] = to;
}

/** Whether one waiver, or a chain of waivers, covers the change. */
export function isWaived(sources: readonly Waivers[], [from, to]: Waiver): boolean {
  const reached = new Set([from]);
  for (const hash of reached) for (const { [hash]: next } of sources) if (next !== undefined) reached.add(next);
  return reached.has(to);
}

export function waiverTrailer(waivers: readonly Waiver[]): string {
  return `Baton-Waived: ${[...new Set(waivers.map((waiver) => waiver.join('>')))].join(' ') || 'none'}`;
}

/** Oldest first, although a squash quotes its commits' messages newest first. Undefined without such a trailer. */
export function waiversIn(message: string): Waiver[] | undefined {
  const lines = message.match(/^[ \t]*Baton-Waived: .*$/gm);
  return lines
    ?.toReversed()
    .flatMap((line) => [...line.matchAll(/\b([\da-f]{12})>([\da-f]{12}|gone)\b/g)])
    .map(([, from = '', to = '']) => [from, to]);
}
