// Follows each line of a file through its versions, back to the one that wrote it.
import { lineKey, matchLines, NEW } from './match-lines';

/** A version of the file that wrote something. */
export interface Revision {
  /** Null if it is not committed, or is only in Baton's record. */
  commit: string | null;
  time: string;
  /** The index of the latest revision that it was based on, where that is not the one before it. */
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

/** The version that follows `parents`. A line that none of them has was written by the revision at index `revision`. */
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
  // A slice of a text keeps all of that text in memory. So a line is its parent's string, or else a copy.
  const isFirst = parents.every((parent) => parent.lines.length === 0);
  return { lines: isFirst ? lines : lines.map((line, at) => shared[at] ?? Buffer.from(line).toString()), origins };
}

/** Whether a revision wrote any words. One that only reformats, moves or archives lines did not. */
export function hasWordsBy({ lines, origins }: Blame, revision: number): boolean {
  for (let at = origins.indexOf(revision); at >= 0; at = origins.indexOf(revision, at + 1)) {
    if (lineKey((lines[at] ?? '').replace(/^<!--.*-->$/, ''))) return true;
  }
  return false;
}

/** The indexes of the lines with words that `before` has and `lines` lack. */
export function goneFrom(before: Blame, lines: readonly string[]): number[] {
  return Array.from(matchLines(lines, before.lines).entries())
    .filter(([at, source]) => source === NEW && lineKey(before.lines[at] ?? ''))
    .map(([at]) => at);
}
