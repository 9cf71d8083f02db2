// Speeds up the brief for very long notes. The old part is summarized in a cache, and is not parsed again until it
// changes.
import { createHash } from 'node:crypto';
import path from 'node:path';
import { BUILD, readCacheFile, writeCacheFile } from '../base/cache-file';
import { lineEndOf, splitLines } from '../base/text';
import { shortHash } from '../git/repository';
import type { CachePlace } from './cache';
import { removableSpans, type Span } from './old-spans';
import { lessonsOf, type Lesson } from './progress/current';
import { pastKindOf } from './progress/item';
import { readBlanked, type Progress, type SkippedLines } from './progress/read';

/** A range of old lines. Its lessons' line numbers are relative to its first line. */
interface OldRange extends Omit<SkippedLines, 'line'> {
  start: string;
  length: number;
  lineCount: number;
  hash: string;
}

const LONG_TEXT = 200_000;
/** Enough recent text to fill several briefs. */
const KEPT_CHARACTERS = 30_000;
const KEPT = { minEntries: 10, done: 300, lessons: 150 };
const MAX_RANGES = 20;
const MAX_TRIALS = 20;
const START_LENGTH = 400;

/** The text with its cached old lines blanked. Undefined if the cache is missing or out of date. */
export async function abridge(
  place: CachePlace,
  file: string,
  text: string,
): Promise<{ text: string; skipped: SkippedLines[] } | undefined> {
  const cache = cacheFile(place, file, text);
  const kept = cache && ((await readCacheFile(cache)) as OldPartCache | undefined);
  if (!kept || kept.build !== BUILD || text.length - kept.length > KEPT_CHARACTERS) return undefined;
  const skipped: SkippedLines[] = [];
  let [rest, offset, line] = ['', 0, 0];
  for (const { start, length, lineCount, hash, lessons, counts } of kept.ranges) {
    const at = text.indexOf(start, offset);
    if (at < 0 || hashOf(text.slice(at, at + length)) !== hash) return undefined;
    line += splitLines(text.slice(offset, at)).length;
    const first = line;
    skipped.push({ line, counts, lessons: lessons.map((lesson) => ({ ...lesson, line: first + lesson.line })) });
    rest += text.slice(offset, at) + lineEndOf(text).repeat(lineCount);
    [offset, line] = [at + length, line + lineCount];
  }
  return { text: rest + text.slice(offset), skipped };
}

interface OldPartCache {
  build: string;
  /** The length of the full text when it was cached. */
  length: number;
  ranges: OldRange[];
}

/** `progress` must be parsed from the full `text`, not an abridged one. */
export async function cacheOldPart(place: CachePlace, progress: Progress, text: string): Promise<void> {
  const cache = cacheFile(place, progress.file, text);
  if (cache === undefined) return;
  const lines = splitLines(text);
  const entries = Math.max(KEPT.minEntries, Math.ceil((progress.log.entries.length * KEPT_CHARACTERS) / text.length));
  const isFresh = ({ first, last }: Span): boolean => {
    for (let line = first; line <= last; line++) if (progress.ageAt(line).age === 0) return true;
    return false;
  };
  // Keep an old entry that the last session corrected, unless that session wrote most of the entries.
  const rangesOf = (spans: readonly Span[]): Span[] => {
    const old = spans.filter((span) => !isFresh(span));
    return longestRanges(old.length * 2 > spans.length ? old : spans);
  };
  const readWithout = (spans: readonly Span[]): Progress => {
    const left = [...lines];
    for (const { first, last } of rangesOf(spans)) left.fill(lineEndOf(text), first, last + 1);
    return readBlanked(progress, left.join(''));
  };
  const spans = rangesOf(removableSpans(progress, { entries, done: KEPT.done }, MAX_TRIALS, readWithout));
  const lessons = lessonsOf(progress);
  const ranges = spans.map((span) => summarize(progress, lines, lessons, span));
  await writeCacheFile(cache, JSON.stringify({ build: BUILD, length: text.length, ranges } satisfies OldPartCache));
}

/** Joins adjacent spans and returns the longest results, in file order. */
function longestRanges(spans: readonly Span[]): Span[] {
  const ranges: Span[] = [];
  for (const { first, last } of spans) {
    const above = ranges.at(-1);
    if (above && first <= above.last + 1) above.last = Math.max(above.last, last);
    else ranges.push({ first, last });
  }
  const longest = new Set(ranges.toSorted((a, b) => b.last - b.first - (a.last - a.first)).slice(0, MAX_RANGES));
  return ranges.filter((range) => longest.has(range));
}

function summarize(
  { items }: Progress,
  lines: readonly string[],
  all: readonly Lesson[],
  { first, last }: Span,
): OldRange {
  const isInside = ({ line }: { line: number }): boolean => first < line && line <= last + 1;
  const inside = all.filter(isInside);
  const distinct = [...new Map(inside.toReversed().map((lesson) => [lesson.raw, lesson])).values()];
  const ranks = new Map(inside.map((lesson, rank) => [lesson, rank - (lesson.isRule ? inside.length : 0)]));
  const lessons = distinct.sort((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0)).slice(0, KEPT.lessons);
  const counts = { lesson: distinct.length - lessons.length, done: 0, superseded: 0, other: 0 };
  const timeless = new Set(inside.map(({ line }) => line));
  for (const item of items.filter((it) => isInside(it) && !timeless.has(it.line))) {
    counts[pastKindOf(item)]++;
  }
  const text = lines.slice(first, last + 1).join('');
  return {
    start: text.slice(0, START_LENGTH),
    length: text.length,
    lineCount: last - first + 1,
    hash: hashOf(text),
    lessons: lessons.map((lesson) => ({ ...lesson, line: lesson.line - first })),
    counts,
  };
}

/** Undefined for notes that are too short to abridge. */
function cacheFile({ repo }: CachePlace, file: string, text: string): string | undefined {
  return repo && text.length > LONG_TEXT ? path.join(repo.privateDir, `old-part-${shortHash(file)}.cache`) : undefined;
}

function hashOf(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
