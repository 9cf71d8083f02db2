// Small operations on strings.

import { stripVTControlCharacters } from 'node:util';

/** Output that is pasted or piped into a file brings the terminal's codes along. */
export function withoutColour(text: string): string {
  return text.includes('\x1b') ? stripVTControlCharacters(text) : text;
}

/** Folds line breaks and control characters into spaces, so that the text cannot start a line of its own. */
export function oneLine(text: string): string {
  return withoutColour(text)
    .replace(/(?! [!-~])[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, (run) => (run === '\u3000' ? run : ' '))
    .trim();
}

/** At most `max` bytes of UTF-8, cut between characters and marked with an ellipsis. */
export function clip(text: string, max: number): string {
  if (text.length <= max && Buffer.byteLength(text) <= max) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, max - Buffer.byteLength('…'))));
  return `${text.slice(0, read).trimEnd()}…`;
}

/** The same for a line whose end matters as much as its start: the cut is in the middle. */
export function clipEnds(line: string, max: number): string {
  if (Buffer.byteLength(line) <= max) return line;
  const half = Math.floor(max / 2);
  const end = Buffer.from(line).subarray(-half).toString();
  return `${clip(line, half - 1)} ${end.replace(/^\ufffd+|^\w+ /, '')}`;
}

/** A character as Markdown and HTML can spell any. */
export function entityOf(char: string): string {
  return `&#x${(char.codePointAt(0) ?? 0).toString(16)};`;
}

export function countMatches(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** "a, b and 3 more" */
export function listSome(items: readonly string[], max: number): string {
  const shown = items.slice(0, max).join(', ');
  return items.length > max ? `${shown} and ${items.length - max} more` : shown;
}

/** Fills the `{{name}}` slots of a template. Values are never scanned for slots. */
export function fill(template: string, values: Readonly<Record<string, string>>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (slot, name: string) => values[name] ?? slot);
}

/** The line end that most of the text uses. */
export function lineEndOf(text: string): string {
  const counts = { '\n': 0, '\r\n': 0, '\r': 0 };
  for (const [end] of text.matchAll(/\r\n?|\n/g)) counts[end as keyof typeof counts]++;
  return Object.entries(counts).reduce((most, entry) => (entry[1] > most[1] ? entry : most))[0];
}

/** The text's lines, each with its own line end. */
export function splitLines(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
}

/** The same without their line ends. */
export function linesOf(text: string): string[] {
  const lines = text.split(text.includes('\r') ? /\r\n?|\n/ : '\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

/** How many lines two texts share at their start, and how many of the rest at their end. */
export function commonEnds(a: readonly string[], b: readonly string[]): { head: number; tail: number } {
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a[head] === b[head]) head++;
  while (head + tail < most && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return { head, tail };
}

/** Maps an offset in the text to its line, counted from 1. */
export function lineFinder(text: string): (offset: number) => number {
  const ends = Array.from(text.matchAll(/\r\n?|\n/g), (match) => match.index);
  return (offset) => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? Infinity) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}

/** Local time as `YYYY-MM-DD HH:MM`. */
export function localMinute(time: Date): string {
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ');
}

export function localDay(time: Date): string {
  return localMinute(time).slice(0, 10);
}

/** The first lines, and one that counts the rest. */
export function atMost(lines: readonly string[], count: number, indent = ''): string[] {
  const rest = lines.length > count ? [`and ${lines.length - count} more`] : [];
  return [...lines.slice(0, count), ...rest].map((line) => indent + line);
}

/** At most `max` bytes of UTF-8, from the two ends of the text. */
export function clipMiddle(text: string, max: number): string {
  if (text.length <= max && Buffer.byteLength(text) <= max) return text;
  const gap = '\n[…]\n';
  const half = Math.max(1, Math.floor((max - Buffer.byteLength(gap)) / 2));
  const [head, tail] = [Buffer.from(text.slice(0, half)), Buffer.from(text.slice(-half))];
  const ends = `${head.subarray(0, half).toString()}${gap}${tail.subarray(-half).toString()}`;
  // A cut through a character leaves replacement characters.
  return ends.replace(/\ufffd*(\n\[…\]\n)\ufffd*/g, '$1');
}

/** A command for a person to judge: whole, on one line, and with nothing in it that could hide another part. */
export function visibly(command: string): string {
  return command.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (char) =>
    char === '\n' ? '\\n' : `\\u{${(char.codePointAt(0) ?? 0).toString(16)}}`,
  );
}

/** In quotation marks that the text cannot close. */
export function quoted(text: string, bytes: number): string {
  return JSON.stringify(clip(oneLine(text), bytes));
}
