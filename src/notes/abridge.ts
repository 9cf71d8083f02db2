// The brief reads very long notes as if they had been archived. It remembers their old part, with what it needs of that,
// and does not parse it again for as long as it stays the same.
import { createHash } from 'node:crypto';
import path from 'node:path';
import { BUILD, readCacheFile, writeCacheFile } from '../base/cache-file';
import { lineEndOf, splitLines } from '../base/text';
import { shortHash } from '../git/repository';
import { removableSpans, type Span } from './old-spans';
import type { CachePlace } from './parse-cache';
import { pastKindOf } from './progress/item';
import { lessonsOf, type Lesson } from './progress/lessons';
import { readBlanked, type Progress, type Skipped } from './progress/read';

/** Its lessons' lines count from its own first. */
interface Run extends Omit<Skipped, 'line'> {
  start: string;
  length: number;
  lineCount: number;
  hash: string;
}

const LONG_TEXT = 200_000;
/** Several briefs could be filled from what is kept. */
const KEPT_CHARACTERS = 30_000;
const KEPT = { leastEntries: 10, done: 300, lessons: 150 };
const MOST_RUNS = 20;
const MOST_TRIALS = 20;
const START_LENGTH = 400;

/** The text with its old lines left blank. Undefined if none are known, or too few. */
export async function abridge(
  place: CachePlace,
  file: string,
  text: string,
): Promise<{ text: string; skipped: Skipped[] } | undefined> {
  const cache = cacheFile(place, file, text);
  const kept = cache && ((await readCacheFile(cache)) as Remembered | undefined);
  if (!kept || kept.build !== BUILD || text.length - kept.length > KEPT_CHARACTERS) return undefined;
  const skipped: Skipped[] = [];
  let [rest, offset, line] = ['', 0, 0];
  for (const { start, length, lineCount, hash, lessons, counts } of kept.runs) {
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

interface Remembered {
  build: string;
  /** Of the whole text at that time. */
  length: number;
  runs: Run[];
}

/** `progress` is the whole of `text`. */
export async function rememberOldPart(place: CachePlace, progress: Progress, text: string): Promise<void> {
  const cache = cacheFile(place, progress.file, text);
  if (cache === undefined) return;
  const lines = splitLines(text);
  const entries = Math.max(KEPT.leastEntries, Math.ceil((progress.log.entries.length * KEPT_CHARACTERS) / text.length));
  const isFresh = ({ first, last }: Span): boolean => {
    for (let line = first; line <= last; line++) if (progress.ageAt(line).age === 0) return true;
    return false;
  };
  // A correction to an old entry is news. A commit that wrote most of them is not.
  const runsOf = (spans: readonly Span[]): Span[] => {
    const old = spans.filter((span) => !isFresh(span));
    return longestRuns(old.length * 2 > spans.length ? old : spans);
  };
  const readWithout = (spans: readonly Span[]): Progress => {
    const left = [...lines];
    for (const { first, last } of runsOf(spans)) left.fill(lineEndOf(text), first, last + 1);
    return readBlanked(progress, left.join(''));
  };
  const spans = runsOf(removableSpans(progress, { entries, done: KEPT.done }, MOST_TRIALS, readWithout));
  const lessons = lessonsOf(progress);
  const runs = spans.map((span) => runOf(progress, lines, lessons, span));
  await writeCacheFile(cache, JSON.stringify({ build: BUILD, length: text.length, runs } satisfies Remembered));
}

/** Spans that touch are joined. The result is in file order. */
function longestRuns(spans: readonly Span[]): Span[] {
  const runs: Span[] = [];
  for (const { first, last } of spans) {
    const above = runs.at(-1);
    if (above && first <= above.last + 1) above.last = Math.max(above.last, last);
    else runs.push({ first, last });
  }
  const longest = new Set(runs.toSorted((a, b) => b.last - b.first - (a.last - a.first)).slice(0, MOST_RUNS));
  return runs.filter((run) => longest.has(run));
}

function runOf({ items }: Progress, lines: readonly string[], all: readonly Lesson[], { first, last }: Span): Run {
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

/** Undefined for notes that are read whole. */
function cacheFile({ repo }: CachePlace, file: string, text: string): string | undefined {
  return repo && text.length > LONG_TEXT ? path.join(repo.privateDir, `old-part-${shortHash(file)}.cache`) : undefined;
}

function hashOf(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
