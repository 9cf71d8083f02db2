// Tells which lines of a text were in an earlier version of it. Unlike `git blame`, it sees through a change of bullet,
// number, emphasis, indent, wrapping or place. A line that is written a second time is new, and so is one that is ticked.
import { groupBy } from '../../base/group-by';

export const NEW = -1;

const LIST_MARKER = /^[\s>]*(?:\d{1,4}[.)、．）](?!\d)|[-*+])?\s*/;
const DONE_MARK = /\[x\]|[✅✓✔☑]|~~/i;
/** Fewer letters than this are found in other lines by chance. */
const TELLING_LETTERS = 16;
/** A rewrapped line is looked for this many letters from where the one before it was found. */
const REWRAP_REACH = 20_000;
const LONG_TEXT_LINES = 1000;
const PROBES = 16;

/** What stays the same when a line is reformatted. */
export function lineKey(line: string): string {
  const letters = line
    .replace(LIST_MARKER, '')
    .replace(/[^\p{L}\p{N}]+/gu, '')
    .toLowerCase();
  return DONE_MARK.test(line) ? `✓${letters}` : letters;
}

/** For each line of `after`, its index in `before`, or `NEW`. */
export function matchLines(before: readonly string[], after: readonly string[]): Int32Array {
  const match = new Matching(before, after);
  match.spread();
  if (after.length > LONG_TEXT_LINES) match.spreadFromProbes();
  match.pairUnique();
  match.spread();
  match.pairReformatted();
  return match.sources;
}

/** The first steps are Heckel's: a line that occurs once in each text is the same line, and so are its equal neighbours. */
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

  /** From each pair, and from both ends of the texts, to the equal lines beside it. */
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

  /** Most of a long text is as it was. A few lines find that part, which spares `pairUnique` an index of it. */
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

  /** A paragraph that was wrapped anew has the same letters, from the start of an old line to the end of one. */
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
        const found = key.length < TELLING_LETTERS ? -1 : letters.slice(cursor, cursor + REWRAP_REACH).indexOf(key);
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
