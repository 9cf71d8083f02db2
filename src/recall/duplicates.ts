// Removes duplicate results: text that was repeated, moved, archived or quoted in a commit.
import { matchKey } from '../notes/outline/inline';
import type { Match, Matches } from './matches';
import { withFollowUp, type TextBlock } from './passages';

/** All the places that contain the same text. The first is used for ranking. */
export type MatchGroup = [Match, ...Match[]];

/** A shorter detail, such as "too slow", means nothing without its item. */
const DISTINCTIVE_LENGTH = 24;
/** The fraction of shared words at which one text counts as a rewording of another. */
const ALIKE = 0.7;
/** A line is found again by its first words, regardless of markup and wrapping. */
const WORDS = /[a-z\d]+|[\u3040-\ud7af]/gi;
const OPENING_WORDS = 16;

export function groupRepeats(candidates: readonly Match[]): MatchGroup[] {
  const groups = new Map<string, MatchGroup>();
  for (const candidate of candidates) {
    const key = keysOf(candidate).join('\n');
    const group = groups.get(key);
    if (group) group.push(candidate);
    else groups.set(key, [candidate]);
  }
  return [...groups.values()];
}

/** The same findings with all their places, after a search that stopped early. */
export function withAllPlaces(groups: readonly MatchGroup[], lookFor: NonNullable<Matches['lookFor']>): MatchGroup[] {
  const openings = groups.map(([{ matching }]) => matching[0]?.raw.match(WORDS)?.slice(0, OPENING_WORDS) ?? []);
  const pattern = new RegExp(openings.map((words) => words.join('[^a-z\\d\\u3040-\\ud7af]*')).join('|'), 'i');
  const keyOfGroup = ([first]: MatchGroup): string => keysOf(first).join('\n');
  const whole = new Map(groupRepeats(lookFor((text) => pattern.test(text))).map((all) => [keyOfGroup(all), all]));
  return groups.map((group) => whole.get(keyOfGroup(group)) ?? group);
}

/** The blocks that identify a finding. If the query matches the title, that is the whole passage. */
function keysOf({ passage, matching }: Match): string[] {
  const [title] = passage.blocks;
  const isWhole = !title || passage.decision !== undefined || matching.includes(title);
  const isDistinctive = matching.some(({ raw }) => raw.length >= DISTINCTIVE_LENGTH);
  return (isWhole ? withFollowUp(passage) : isDistinctive ? matching : [title, ...matching]).map(keyOf);
}

function keyOf({ raw }: TextBlock): string {
  return matchKey(raw);
}

/**
 * Keeps the order, but drops a finding that another fully contains, and moves a rewording of an earlier one to the end.
 * Text in a current file is preferred to text that is only in history.
 */
export function* withoutDuplicates(ranked: readonly MatchGroup[]): Generator<MatchGroup, void> {
  const allKeys = ([{ passage }]: MatchGroup): string[] => withFollowUp(passage).map(keyOf);
  const isPresent = ([{ document }]: MatchGroup): boolean => document.kind === 'file';
  const said = { now: new Set<string>(), ever: new Set(ranked.filter(isPresent).flatMap(allKeys)) };
  // A deleted line may be part of a paragraph that was rewrapped, or of an item that has grown.
  const wasEverSaid = (key: string): boolean =>
    said.ever.has(key) || (key.length >= DISTINCTIVE_LENGTH && [...said.ever].some((other) => other.includes(key)));
  const wordings: Set<string>[] = [];
  const reworded: MatchGroup[] = [];
  for (const group of ranked) {
    const keys = keysOf(group[0]);
    if (keys.every((key) => (isPresent(group) ? said.now.has(key) : wasEverSaid(key)))) continue;
    for (const key of allKeys(group)) said[isPresent(group) ? 'now' : 'ever'].add(key);
    const wording = new Set(keys.join(' ').match(/[a-z\d]+|\S/g));
    if (wordings.some((other) => likeness(wording, other) >= ALIKE)) reworded.push(group);
    else yield group;
    wordings.push(wording);
  }
  yield* reworded;
}

function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  const shared = [...a].filter((term) => b.has(term)).length;
  return shared / (a.size + b.size - shared);
}
