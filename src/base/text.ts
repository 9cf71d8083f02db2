// Small operations on strings.
import { stripVTControlCharacters } from 'node:util';

/** Removes terminal escape codes, which pasted or piped output can contain. */
export function withoutColour(text: string): string {
  return text.includes('\x1b') ? stripVTControlCharacters(text) : text;
}

/** Replaces line breaks and control characters with spaces, so that the text cannot start a new line. */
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

/** Like `clip`, but cuts the middle, for a line whose end matters as much as its start. */
export function clipEnds(line: string, max: number): string {
  if (Buffer.byteLength(line) <= max) return line;
  const half = Math.floor(max / 2);
  const end = Buffer.from(line).subarray(-half).toString();
  return `${clip(line, half - 1)} ${end.replace(/^\ufffd+|^\w+ /, '')}`;
}

/** The numeric character reference, which is valid in Markdown and HTML. */
export function entityOf(char: string): string {
  return `&#x${(char.codePointAt(0) ?? 0).toString(16)};`;
}

export function countMatches(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

/** Fills the `{{name}}` slots of a template. Values are never scanned for slots. */
export function fillTemplate(template: string, values: Readonly<Record<string, string>>): string {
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

/** The text's lines, without their line ends. */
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

/** Escapes line breaks and invisible characters, so that a command shown for approval cannot hide a part of itself. */
export function escapeInvisible(command: string): string {
  return command.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (char) =>
    char === '\n' ? '\\n' : `\\u{${(char.codePointAt(0) ?? 0).toString(16)}}`,
  );
}

/** Clips the text and quotes it, escaping the quotation marks inside. */
export function quoted(text: string, bytes: number): string {
  return JSON.stringify(clip(oneLine(text), bytes));
}

/** The width in columns, as formatters count it. Chinese, Japanese, Korean and emoji take two. */
export function widthOf(text: string): number {
  const wide =
    /\p{Emoji_Presentation}\uFE0F?|\p{Extended_Pictographic}\uFE0F|[\p{sc=Han}\p{sc=Hangul}\u3000-\u30ff\uff01-\uff60]/gu;
  return text.replace(wide, '..').replace(/\p{Mn}/gu, '').length;
}
