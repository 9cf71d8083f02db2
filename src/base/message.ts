// Messages are data: a template and its arguments. A front end renders them in the user's language with `localize`.
// JSON, commits, the journal and text for agents take `english`.
import { clip, oneLine } from './text';

/** A plain string is never translated: it is a name, a path or somebody's own words. */
export type Text = string | Message;

/** A line to print, or a falsy value, so that a list of lines can contain `condition && line`. */
export type Line = Text | false | null | undefined;

export class Message {
  constructor(
    /** English, with `{0}`, `{1}` and so on for the arguments. It is the key in `l10n/`. */
    readonly template: string,
    readonly args: readonly (Text | number)[] = [],
  ) {}

  toJSON(): string {
    return english(this);
  }
}

/** msg`Feature ${id} was moved.` has the template "Feature {0} was moved." */
export function msg(parts: TemplateStringsArray, ...args: (Text | number)[]): Message {
  return new Message(
    parts.reduce((template, part, index) => `${template}{${index - 1}}${part}`),
    args,
  );
}

export function english(text: Text | number): string {
  if (typeof text !== 'object') return String(text);
  return text.template.replace(/\{(\d+)\}/g, (slot, index: string) => english(text.args[Number(index)] ?? slot));
}

/** Applies a string function, such as masking, to the whole text. If it changes a template, the result is plain English. */
export function editText(text: Text, edit: (plain: string) => string): Text {
  const plain = english(text);
  const edited = edit(plain);
  if (edited === plain) return text;
  const translatable = editArguments(text, (arg) => (arg.trim() ? edit(arg) : arg));
  return english(translatable) === edited ? translatable : edited;
}

/** Applies a string function to each plain string in a message, which can then still be translated. */
export function editArguments(text: Text, edit: (plain: string) => string): Text {
  if (typeof text === 'string') return edit(text);
  const args = text.args.map((arg) => (typeof arg === 'number' ? arg : editArguments(arg, edit)));
  return new Message(text.template, args);
}

/** Puts the text on one line, and clips each plain string in it to `bytes`. If it is still far longer, it becomes English. */
export function clipText(text: Text, bytes: number): Text {
  const lines = splitMultiline(editArguments(text, (plain) => plain.replaceAll('\n', ' ')));
  const line = editText(sentences(...lines), oneLine);
  const clipped = editArguments(line, (plain) => clip(plain, bytes));
  return Buffer.byteLength(english(clipped)) > 2 * bytes ? clip(english(clipped), bytes) : clipped;
}

/** `plural(2, 'file')` has the template "{0} files". */
export function plural(count: number, one: string, many = `${one}s`): Message {
  return new Message(`{0} ${count === 1 ? one : many}`, [count]);
}

/** Joins sentences with the separator of the user's language. */
export function sentences(...parts: Line[]): Text {
  return joinWith(parts, (a, b) => msg`${a} ${b}`);
}

export function commaList(parts: readonly Line[]): Text {
  return joinWith(parts, (a, b) => msg`${a}, ${b}`);
}

export function andList(parts: readonly Line[]): Text {
  return joinWith(parts, (a, b) => msg`${a} and ${b}`);
}

export function orList(parts: readonly Line[]): Text {
  const given = parts.filter(Boolean);
  return joinWith([commaList(given.slice(0, -1)), given.at(-1)], (a, b) => msg`${a} or ${b}`);
}

export function multiline(parts: readonly Line[]): Text {
  return joinWith(parts, (a, b) => msg`${a}\n${b}`);
}

/** The reverse of `multiline`: each line can still be translated. */
export function splitMultiline(text: Text): Text[] {
  if (typeof text === 'object' && text.template === '{0}\n{1}') return (text.args as Text[]).flatMap(splitMultiline);
  const lines = english(text).split('\n');
  return lines.length > 1 ? lines : [text];
}

/** Joins by halves, because rendering is recursive and a chain of thousands of parts would overflow the stack. */
export function joinWith(parts: readonly Line[], pair: (a: Text, b: Text) => Message): Text {
  const texts = parts.filter((part): part is Text => Boolean(part));
  if (texts.length < 2) return texts[0] ?? '';
  const half = Math.ceil(texts.length / 2);
  return pair(joinWith(texts.slice(0, half), pair), joinWith(texts.slice(half), pair));
}

/** "a, b and 3 more" */
export function listSome(items: readonly Text[], max: number): Text {
  const shown = commaList(items.slice(0, max));
  return items.length > max ? msg`${shown} and ${items.length - max} more` : shown;
}

/** The first `count` lines, and a line that counts the rest. */
export function atMost(lines: readonly Text[], count: number, indent = ''): Text[] {
  const rest = lines.length > count ? [msg`and ${lines.length - count} more`] : [];
  return [...lines.slice(0, count), ...rest].map((line) => (indent ? msg`${indent}${line}` : line));
}

/** Ends each line with a line break. An empty string is an empty line. */
export function joinLines(lines: readonly Line[], render: (text: Text) => string = english): string {
  return lines.map((line) => (line || line === '' ? `${render(line)}\n` : '')).join('');
}
