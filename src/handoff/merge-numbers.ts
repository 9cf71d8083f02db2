// Numbers a list again after a merge has put it together from two versions.
import { splitLines } from '../base/text';

const NUMBERED = /^(\s*)(\d{1,9})(?=[.)]\s|、)/;

interface Item {
  at: number;
  line: string;
  number: number;
}

export function withoutNumber(line: string): string {
  return line.replace(NUMBERED, (_, indent: string) => `${indent}0`);
}

/** Only lists that counted up: "1, 1, 1" is a style, and "12, 15, 31" are names. */
export function renumberMerged(merged: readonly string[], ours: string, theirs: string): string[] {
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

/** People type a step into a list without numbering the rest anew. Each list that counts up in `model` does so again. */
export function renumberLike(model: string, text: string): string {
  const starts = new Map(
    listsIn(splitLines(model))
      .filter((list) => list.length > 1 && countsUp(list))
      .flatMap((list) => list.map(({ line }) => [withoutNumber(line), list[0]?.number] as const)),
  );
  const lines = splitLines(text);
  for (const list of listsIn(lines)) {
    const [start] = list.flatMap(({ line }) => starts.get(withoutNumber(line)) ?? []);
    if (start === undefined) continue;
    numberFrom(start, list, lines);
  }
  return lines.join('');
}

function numberFrom(start: number, list: readonly Item[], lines: string[]): void {
  for (const [index, { at, line }] of list.entries()) lines[at] = line.replace(/\d+/, String(start + index));
}

function countsUp(list: readonly Item[]): boolean {
  return list.every(({ number }, index) => number - index === list[0]?.number);
}

/** A list goes on through blank lines and whatever is indented below its items. */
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
