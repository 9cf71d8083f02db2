// Traces each line of a file back to the revision that wrote it, by matching lines between versions.
import { groupBy } from '../../base/aggregate';

export const NEW = -1;

const LIST_MARKER = /^[\s>]*(?:\d{1,4}[.)、．）](?!\d)|[-*+])?\s*/;
const DONE_MARK = /\[x\]|[✅✓✔☑]|~~/i;
/** A shorter text can occur in other lines by chance. */
const MIN_DISTINCT_LETTERS = 16;
/** How far past the previous match to search for a rewrapped line, in letters. */
const REWRAP_REACH = 20_000;
const LONG_TEXT_LINES = 1000;
const PROBES = 16;

/** A key that stays the same when a line is reformatted. */
export function lineKey(line: string): string {
  const letters = line
    .replace(LIST_MARKER, '')
    .replace(/[^\p{L}\p{N}]+/gu, '')
    .toLowerCase();
  return DONE_MARK.test(line) ? `✓${letters}` : letters;
}

/**
 * For each line of `after`, its index in `before`, or `NEW`. Unlike `git blame`, this ignores moves and changes of
 * bullet, number, emphasis, indent or wrapping. A second copy of a line is new, and so is a newly ticked line.
 */
export function matchLines(before: readonly string[], after: readonly string[]): Int32Array {
  const match = new Matching(before, after);
  match.spread();
  if (after.length > LONG_TEXT_LINES) match.spreadFromProbes();
  match.pairUnique();
  match.spread();
  match.pairReformatted();
  return match.sources;
}

/** Starts with Heckel's algorithm: pair the lines that occur once in each text, then their equal neighbours. */
class Matching {
  readonly sources: Int32Array;
  private readonly taken: Uint8Array;

  constructor(
    private readonly before: readonly string[],
    private readonly after: readonly string[],
  ) {
    this.sources = new Int32Array(after.length).fill(NEW);
    this.taken = new Uint8Array(before.length);
  }

  /** Extends each pair, and both ends of the texts, to the adjacent equal lines. */
  spread(): void {
    const { before, after, sources } = this;
    const extend = (at: number, source: number): void => {
      if (sources[at] === NEW && this.taken[source] === 0 && before[source] === after[at]) this.pair(at, source);
    };
    extend(0, 0);
    for (let at = 1; at < after.length; at++) {
      const above = sources[at - 1] ?? NEW;
      if (above !== NEW) extend(at, above + 1);
    }
    extend(after.length - 1, before.length - 1);
    for (let at = after.length - 2; at >= 0; at--) {
      const below = sources[at + 1] ?? NEW;
      if (below !== NEW) extend(at, below - 1);
    }
  }

  /** Most of a long text is unchanged. Sampling finds that part, so `pairUnique` need not index it. */
  spreadFromProbes(): void {
    const { before, after } = this;
    for (let probe = 1; probe <= PROBES; probe++) {
      const at = Math.floor((after.length * probe) / (PROBES + 1));
      const line = after[at] ?? '';
      if (this.sources[at] !== NEW || onlyIndexOf(after, line) < 0) continue;
      const source = onlyIndexOf(before, line);
      if (this.taken[source] !== 0) continue;
      this.pair(at, source);
      this.spread();
    }
  }

  pairUnique(): void {
    const old = groupBy(this.unusedBefore(), (index) => this.before[index] ?? '');
    for (const [line, places] of groupBy(this.unmatchedAfter(), (index) => this.after[index] ?? '')) {
      const sources = old.get(line);
      if (places.length === 1 && sources?.length === 1) this.pair(places[0] ?? 0, sources[0] ?? 0);
    }
  }

  pairReformatted(): void {
    const unused = this.unusedBefore();
    if (unused.length === 0) return;
    const keys = new Map(unused.map((index) => [index, lineKey(this.before[index] ?? '')]));
    const old = groupBy(unused.toReversed(), (index) => keys.get(index) ?? '');
    const left = new Map<number, string>();
    for (const at of this.unmatchedAfter()) {
      const key = lineKey(this.after[at] ?? '');
      const source = old.get(key)?.pop();
      if (source !== undefined) this.pair(at, source);
      else if (key) left.set(at, key);
    }
    this.pairRewrapped(left, new Map([...keys].filter(([index, key]) => key && !this.taken[index])));
  }

  /** A rewrapped paragraph has the same letters, from the start of one old line to the end of another. */
  private pairRewrapped(added: ReadonlyMap<number, string>, removed: ReadonlyMap<number, string>): void {
    const letters = [...removed.values()].join('');
    const lineAt = new Int32Array(letters.length + 1).fill(NEW);
    let filled = 0;
    for (const [index, key] of removed) lineAt.fill(index, filled, (filled += key.length));
    const isBreak = (offset: number): boolean => lineAt[offset] !== lineAt[offset - 1];

    let cursor = 0;
    let run: { at: number; offset: number }[] = [];
    for (const [at, key] of added) {
      if (run.length === 0 || !letters.startsWith(key, cursor)) {
        run = [];
        const found =
          key.length < MIN_DISTINCT_LETTERS ? -1 : letters.slice(cursor, cursor + REWRAP_REACH).indexOf(key);
        if (found < 0 || !isBreak(cursor + found)) continue;
        cursor += found;
      }
      run.push({ at, offset: cursor });
      cursor += key.length;
      if (isBreak(cursor)) for (const line of run.splice(0)) this.pair(line.at, lineAt[line.offset] ?? NEW);
    }
  }

  private pair(at: number, source: number): void {
    this.sources[at] = source;
    this.taken[source] = 1;
  }

  private unusedBefore(): number[] {
    return indexesOf(this.taken, 0);
  }

  private unmatchedAfter(): number[] {
    return indexesOf(this.sources, NEW);
  }
}

/** -1 unless the line occurs exactly once. */
function onlyIndexOf(lines: readonly string[], line: string): number {
  const at = lines.indexOf(line);
  return at >= 0 && !lines.includes(line, at + 1) ? at : -1;
}

function indexesOf(values: Uint8Array | Int32Array, wanted: number): number[] {
  const found: number[] = [];
  for (let at = values.indexOf(wanted); at >= 0; at = values.indexOf(wanted, at + 1)) found.push(at);
  return found;
}

/** A version of the file that added or changed words. */
export interface Revision {
  /** Null if the revision is uncommitted, or exists only in Baton's record. */
  commit: string | null;
  time: string;
  /** The index of the latest revision that this one is based on, if that is not the previous revision. */
  follows?: number;
}

/** One version of a file. */
export interface Blame {
  lines: readonly string[];
  /** For each line, the index of the revision that wrote it. */
  origins: readonly number[];
}

export interface DeletedLine {
  text: string;
  written: Revision;
  deleted: Revision;
}

export const NO_LINES: Blame = { lines: [], origins: [] };

/** Blames the version that follows `parents`. Lines that no parent has are attributed to the index `revision`. */
export function blameNext(parents: readonly Blame[], lines: readonly string[], revision: number): Blame {
  const origins = new Array<number>(lines.length).fill(revision);
  const shared = new Array<string | undefined>(lines.length);
  for (const parent of parents) {
    matchLines(parent.lines, lines).forEach((source, at) => {
      if (source === NEW) return;
      origins[at] = Math.min(origins[at] ?? revision, parent.origins[source] ?? revision);
      if (parent.lines[source] === lines[at]) shared[at] = parent.lines[source];
    });
  }
  // A string slice keeps its entire source text in memory, so reuse the parent's string or make a copy.
  const isFirst = parents.every((parent) => parent.lines.length === 0);
  return { lines: isFirst ? lines : lines.map((line, at) => shared[at] ?? Buffer.from(line).toString()), origins };
}

/** Whether a revision wrote any words, as opposed to only reformatting, moving or archiving lines. */
export function wroteWords({ lines, origins }: Blame, revision: number): boolean {
  for (let at = origins.indexOf(revision); at >= 0; at = origins.indexOf(revision, at + 1)) {
    if (lineKey((lines[at] ?? '').replace(/^<!--.*-->$/, ''))) return true;
  }
  return false;
}

/** The indexes of the lines of `before` that contain words and are missing from `lines`. */
export function deletedIndexes(before: Blame, lines: readonly string[]): number[] {
  return Array.from(matchLines(lines, before.lines).entries())
    .filter(([at, source]) => source === NEW && lineKey(before.lines[at] ?? ''))
    .map(([at]) => at);
}
