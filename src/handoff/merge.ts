// Line diffs, and a three-way merge for notes. The merge never conflicts: a line stays unless a side removed it, and
// every added line is kept, so a line that both sides reworded appears in both wordings.
import { diffComm, diffIndices } from 'node-diff3';
import { commonEnds, lineEndOf, splitLines } from '../base/text';

/** One side's changes. Each array is indexed by the line of the base. */
interface Side {
  /** This side's version of the line, with its own number and line end. Undefined if the side removed it. */
  kept: (string | undefined)[];
  /** New lines above the base line. */
  above: (string[] | undefined)[];
  /** New lines that replace the base lines which start here. */
  instead: (string[] | undefined)[];
}

const HEADING = /^#{1,6}\s/;

/** Applies both sets of changes to `base`. Where both add lines at one place, `ours` comes first. */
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

/** Ignores a step's number, so that renumbering does not count as an edit. */
function keyOf(line: string): string {
  // node-diff3 uses lines as object keys, so the space keeps "constructor" from matching an inherited property.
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

/** Keeps a heading that `remover` deleted if `writer` added a line below it, so that the line stays in its section. */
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

/** Joins what the two sides added at one place. A common start, such as a new heading, appears once. */
function both(ours: readonly string[] = [], theirs: readonly string[] = []): string[] {
  const common = commonEnds(ours.map(keyOf), theirs.map(keyOf)).head;
  const shared = ours.slice(0, common).some((line) => line.trim()) ? common : 0;
  const [a, b] = [ours.slice(shared), theirs.slice(shared)];
  // Lines that continue a list come before a block that ends it.
  const endsList = ([first]: readonly string[]): boolean => first?.trim() === '' || HEADING.test(first ?? '');
  return [...ours.slice(0, shared), ...(endsList(a) && !endsList(b) ? [...b, ...a] : [...a, ...b])];
}

const NUMBERED = /^(\s*)(\d{1,9})(?=[.)]\s|、)/;

interface Item {
  at: number;
  line: string;
  number: number;
}

function withoutNumber(line: string): string {
  return line.replace(NUMBERED, (_, indent: string) => `${indent}0`);
}

/** Renumbers only lists with consecutive numbers: "1, 1, 1" is a style, and "12, 15, 31" are ids. */
function renumberMerged(merged: readonly string[], ours: string, theirs: string): string[] {
  const sides = [theirs, ours].flatMap((text) => listsIn(splitLines(text)));
  const textOf = (list: readonly Item[]): string => list.map(({ line }) => line).join('');
  const asWritten = new Set(sides.map(textOf));
  const counting = new Map(sides.filter(countsUp).flatMap((list) => list.map(({ line }) => [line, list] as const)));
  const lines = [...merged];
  for (const list of listsIn(merged).filter((items) => !asWritten.has(textOf(items)))) {
    const origins = list.flatMap(({ line }) => (counting.has(line) ? [counting.get(line) ?? []] : []));
    if (origins.length < list.length && !origins.some((origin) => origin.length > 1)) continue;
    const start = Math.min(...origins.map(([first]) => first?.number ?? 1));
    numberFrom(start, list, lines);
  }
  return lines;
}

/** Renumbers each list that is consecutive in `model`, since people insert a step without renumbering the rest. */
export function renumberLike(model: string, text: string): string {
  const starts = new Map(
    listsIn(splitLines(model))
      .filter((list) => list.length > 1 && countsUp(list))
      .flatMap((list) => list.map(({ line }) => [withoutNumber(line), list[0]?.number] as const)),
  );
  const lines = splitLines(text);
  for (const list of listsIn(lines)) {
    const [start] = list.flatMap(({ line }) => starts.get(withoutNumber(line)) ?? []);
    if (start !== undefined) numberFrom(start, list, lines);
  }
  return lines.join('');
}

function numberFrom(start: number, list: readonly Item[], lines: string[]): void {
  for (const [index, { at, line }] of list.entries()) lines[at] = line.replace(/\d+/, String(start + index));
}

function countsUp(list: readonly Item[]): boolean {
  return list.every(({ number }, index) => number - index === list[0]?.number);
}

/** A list continues across blank lines and the lines indented below its items. */
function listsIn(lines: readonly string[]): Item[][] {
  const lists: Item[][] = [];
  const open = new Map<number, Item[]>();
  for (const [at, line] of lines.entries()) {
    const indent = line.search(/\S/);
    if (indent < 0) continue;
    const number = NUMBERED.exec(line)?.[2];
    for (const depth of open.keys()) if (depth > indent || (depth === indent && !number)) open.delete(depth);
    if (!number) continue;
    const list = open.get(indent) ?? [];
    if (list.length === 0) lists.push(list);
    open.set(indent, list);
    list.push({ at, line, number: Number(number) });
  }
  return lists;
}

/** The removed and added lines, marked as in a diff. */
export function changedLines(before: string, after: string): string[] {
  return diffComm(splitLines(before), splitLines(after)).flatMap((part) =>
    'common' in part
      ? []
      : [...part.buffer1.map((line) => `- ${line.trimEnd()}`), ...part.buffer2.map((line) => `+ ${line.trimEnd()}`)],
  );
}
