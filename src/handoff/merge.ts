// A three-way merge for notes. It has no conflicts: a line stays unless a side removed it, and every line that a side
// wrote is kept, so a line that both reworded is there in both wordings.
import { diffIndices } from 'node-diff3';
import { commonEnds, lineEndOf, splitLines } from '../base/text';
import { renumberMerged, withoutNumber } from './merge-numbers';

/** What one side made of the base. Each list is by the index of a base line. */
interface Side {
  /** The line as this side has it, with its own number and line end. Undefined if it is gone. */
  kept: (string | undefined)[];
  /** New lines above the base line. */
  above: (string[] | undefined)[];
  /** New lines in place of the run of base lines that starts here. */
  instead: (string[] | undefined)[];
}

const HEADING = /^#{1,6}\s/;

/** Both sets of changes to `base`. Where both add to one place, `ours` comes first. */
export function mergeTexts(base: string, ours: string, theirs: string): string {
  if (base === ours) return theirs;
  if (base === theirs || ours === theirs) return ours;
  const lines = splitLines(base);
  const [our, their] = [compare(lines, splitLines(ours)), compare(lines, splitLines(theirs))];
  keepHeadings(lines, our, their);
  keepHeadings(lines, their, our);
  const merged = [...lines, undefined].flatMap((line, at) => {
    const [a, b] = [our.kept[at], their.kept[at]];
    return [
      ...both(our.above[at], their.above[at]),
      ...both(our.instead[at], their.instead[at]),
      ...(a === undefined || b === undefined ? [] : [a === line ? b : a]),
    ];
  });
  const end = lineEndOf(base + theirs);
  return renumberMerged(merged, ours, theirs)
    .map((line, at) => (at === merged.length - 1 || /[\r\n]$/.test(line) ? line : line + end))
    .join('');
}

/** A step is the same step under another number. */
function keyOf(line: string): string {
  // The diff keeps lines as the keys of an object, where "constructor" is taken.
  return ` ${withoutNumber(line).replace(/[\r\n]+$/, '')}`;
}

function compare(base: readonly string[], lines: readonly string[]): Side {
  const side: Side = { kept: [], above: [], instead: [] };
  const [from, to] = [base.map(keyOf), lines.map(keyOf)];
  // The diff is quadratic in blank lines, and most of a long file is unchanged.
  const { head, tail } = commonEnds(from, to);
  let next = 0;
  const keepUpTo = (at: number): void => {
    while (side.kept.length < at) side.kept.push(lines[next++]);
  };
  for (const hunk of diffIndices(from.slice(head, from.length - tail), to.slice(head, to.length - tail))) {
    const [at, removed, added] = [head + hunk.buffer1[0], hunk.buffer1[1], hunk.buffer2[1]];
    keepUpTo(at);
    side[removed > 0 ? 'instead' : 'above'][at] = lines.slice(next, next + added);
    side.kept.length += removed;
    next += added;
  }
  keepUpTo(base.length);
  return side;
}

/** Without its heading, a line that `writer` added to a section that `remover` deleted would join the section above. */
function keepHeadings(base: readonly string[], remover: Side, writer: Side): void {
  let deleted: number | undefined;
  let isRenaming = false;
  for (let at = 0; at <= base.length; at++) {
    const line = base[at] ?? '';
    const added = [...(writer.above[at] ?? []), ...(HEADING.test(line) ? [] : (writer.instead[at] ?? []))];
    const first = added.find((text) => text.trim());
    if (deleted !== undefined && first !== undefined && !HEADING.test(first)) {
      remover.kept[deleted] = base[deleted];
      if (base[deleted + 1]?.trim() === '') remover.kept[deleted + 1] = base[deleted + 1];
      if (base[at]?.trim() === '') remover.kept[at] = base[at];
    }
    isRenaming = remover.instead[at]?.some((text) => HEADING.test(text)) ?? isRenaming;
    if (HEADING.test(line)) deleted = remover.kept[at] === undefined && !isRenaming ? at : undefined;
  }
}

/** What the two sides wrote in one place. What both begin with, such as the heading of a new section, is there once. */
function both(ours: readonly string[] = [], theirs: readonly string[] = []): string[] {
  const common = commonEnds(ours.map(keyOf), theirs.map(keyOf)).head;
  const shared = ours.slice(0, common).some((line) => line.trim()) ? common : 0;
  const [a, b] = [ours.slice(shared), theirs.slice(shared)];
  // Lines that go on with a list come before a block that ends it.
  const endsList = ([first]: readonly string[]): boolean => first?.trim() === '' || HEADING.test(first ?? '');
  return [...ours.slice(0, shared), ...(endsList(a) && !endsList(b) ? [...b, ...a] : [...a, ...b])];
}
