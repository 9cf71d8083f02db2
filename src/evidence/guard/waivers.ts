// A waiver says that one change to one entry was meant. It names the entry before and after by content, not by a commit,
// so it holds through a merge, a squash and a rebase, and covers nothing that an amend slips in beside it.
import { shortHash } from '../../git/repository';
import { setAsideAs, wordingOfFeature, type Feature } from '../../notes/features/feature';
import type { Change, Violation } from './compare';

/** The marks of what was, and of what it became. */
export type Waiver = [from: string, to: string];

/** Each mark leads to the one that has replaced it. */
export type Waivers = Record<string, string>;

type Kind = Violation['kind'];

const GONE = 'gone';
const nameOf = ({ ownId, title }: Feature): string => ownId ?? title;
const wordsOf = (feature: Feature): unknown[] => [
  'words',
  wordingOfFeature(feature),
  feature.ownId,
  feature.ownCategory,
];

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

export function markOf(kind: Kind, feature: Feature): string {
  return shortHash(aspectOf(kind, feature));
}

export function waiverFor({ violation: { kind }, old, now, follows }: Change): Waiver {
  if (!now) return [markOf(kind, old), GONE];
  // The entry keeps its earlier name here, so that a rewording beside this change needs only its own waiver.
  const changed = kind === 'edited' ? now : { ...now, ownId: old.ownId, title: old.title };
  const place = follows === undefined ? '' : JSON.stringify(follows && nameOf(follows));
  return [markOf(kind, old), shortHash(aspectOf(kind, changed) + place)];
}

/** Going back to an earlier state ends the waiver that led away from it. */
export function addWaiver(waivers: Waivers, [from, to]: Waiver): void {
  Reflect.deleteProperty(waivers, to);
  waivers[from] = to;
}

/** Directly, or by several waivers in a row. */
export function isWaived(sources: readonly Waivers[], [from, to]: Waiver): boolean {
  const reached = new Set([from]);
  for (const mark of reached) for (const { [mark]: next } of sources) if (next !== undefined) reached.add(next);
  return reached.has(to);
}

export function waiverTrailer(waivers: readonly Waiver[]): string {
  return `Baton-Waived: ${[...new Set(waivers.map((waiver) => waiver.join('>')))].join(' ') || 'none'}`;
}

/** Oldest first. Undefined without such a trailer. The message of a squash quotes those of its commits, newest first. */
export function waiversIn(message: string): Waiver[] | undefined {
  const lines = message.match(/^[ \t]*Baton-Waived: .*$/gm);
  return lines
    ?.toReversed()
    .flatMap((line) => [...line.matchAll(/\b([\da-f]{12})>([\da-f]{12}|gone)\b/g)])
    .map(([, from = '', to = '']) => [from, to]);
}
