// Makes a search say a thing once, however often it was repeated, moved, archived or quoted in a commit.
import { matchKey } from '../../notes/outline/inline';
import type { Candidate, Narrowed } from './narrow';
import { withSequel, type Block } from './passages';

/** All the places that say one thing. The first is the one that ranks it. */
export type Finding = [Candidate, ...Candidate[]];

/** A shorter detail, such as "too slow", means nothing without its item. */
const TELLING_LENGTH = 24;
/** The share of their words that two texts have in common when one is a later wording of the other. */
const ALIKE = 0.7;
/** By these a line is found again, whatever its markup and wrapping. */
const WORDS = /[a-z\d]+|[\u3040-\ud7af]/gi;
const OPENING_WORDS = 16;

export function groupRepeats(candidates: readonly Candidate[]): Finding[] {
  const findings = new Map<string, Finding>();
  for (const candidate of candidates) {
    const key = keysOf(candidate).join('\n');
    const finding = findings.get(key);
    if (finding) finding.push(candidate);
    else findings.set(key, [candidate]);
  }
  return [...findings.values()];
}

/** The same findings with all their places, after a search that stopped early. */
export function withAllPlaces(findings: readonly Finding[], lookFor: NonNullable<Narrowed['lookFor']>): Finding[] {
  const openings = findings.map(([{ matching }]) => matching[0]?.raw.match(WORDS)?.slice(0, OPENING_WORDS) ?? []);
  const pattern = new RegExp(openings.map((words) => words.join('[^a-z\\d\\u3040-\\ud7af]*')).join('|'), 'i');
  const keyOfFinding = ([first]: Finding): string => keysOf(first).join('\n');
  const whole = new Map(groupRepeats(lookFor((text) => pattern.test(text))).map((all) => [keyOfFinding(all), all]));
  return findings.map((finding) => whole.get(keyOfFinding(finding)) ?? finding);
}

/** What a place says about the words. If they are in its title, that is all of it. */
function keysOf({ passage, matching }: Candidate): string[] {
  const [title] = passage.blocks;
  const isWhole = !title || passage.decision !== undefined || matching.includes(title);
  const isTelling = matching.some(({ raw }) => raw.length >= TELLING_LENGTH);
  return (isWhole ? withSequel(passage) : isTelling ? matching : [title, ...matching]).map(keyOf);
}

function keyOf({ raw }: Block): string {
  return matchKey(raw);
}

/**
 * Keeps the order, but leaves out a finding that another holds in full, and puts one last that only rewords an earlier
 * one. What is in a file now is preferred to what is only in history.
 */
export function* withoutEchoes(ranked: readonly Finding[]): Generator<Finding, void> {
  const allKeys = ([{ passage }]: Finding): string[] => withSequel(passage).map(keyOf);
  const isPresent = ([{ document }]: Finding): boolean => document.kind === 'file';
  const said = { now: new Set<string>(), ever: new Set(ranked.filter(isPresent).flatMap(allKeys)) };
  // A deleted line may be a part of a paragraph that was wrapped anew, or of an item that has grown.
  const wasEverSaid = (key: string): boolean =>
    said.ever.has(key) || (key.length >= TELLING_LENGTH && [...said.ever].some((other) => other.includes(key)));
  const wordings: Set<string>[] = [];
  const reworded: Finding[] = [];
  for (const finding of ranked) {
    const keys = keysOf(finding[0]);
    if (keys.every((key) => (isPresent(finding) ? said.now.has(key) : wasEverSaid(key)))) continue;
    for (const key of allKeys(finding)) said[isPresent(finding) ? 'now' : 'ever'].add(key);
    const wording = new Set(keys.join(' ').match(/[a-z\d]+|\S/g));
    if (wordings.some((other) => likeness(wording, other) >= ALIKE)) reworded.push(finding);
    else yield finding;
    wordings.push(wording);
  }
  yield* reworded;
}

function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  const shared = [...a].filter((term) => b.has(term)).length;
  return shared / (a.size + b.size - shared);
}
