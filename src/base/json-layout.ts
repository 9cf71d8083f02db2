// Decides where JSON breaks its lines. It follows Prettier's rules, so that an edit does not fail a formatting check.
import { parseTree, type Node } from 'jsonc-parser';
import type { Formatting } from './formatting';
import { isRecord } from './json';
import { lineEndOf, widthOf } from './text';

export interface JsonLayout extends Formatting {
  /** Whether even a short array has one element per line, as `JSON.stringify` writes it. */
  expandsArrays: boolean;
}

const USUAL_WIDTHS = [100, 120];

/** Infers the layout from the file, without the `ignored` nodes. The project's formatting fills the gaps. */
export function layoutOf(text: string, node: Node, project: Formatting, ignored: readonly Node[] = []): JsonLayout {
  if (node.parent) return layoutOf(text, node.parent, project, ignored);
  const own = {
    ...project,
    indent: /^[ \t]+(?=["{[])/m.exec(text)?.[0] ?? project.indent,
    lineEnd: /[\r\n]/.test(text) ? lineEndOf(text) : project.lineEnd,
  };
  const shown = lineStarters(text, node).filter(
    ({ offset }) => !ignored.some((other) => other.offset <= offset && offset < endOf(other)),
  );
  const inline = shown.filter((other) => isInline(text, other, own));
  const longest = inline.reduce((most, other) => Math.max(most, columnsAs(text, other, sourceOf(text, other), own)), 0);
  // A file that breaks Prettier's rules has no formatter, and so no width limit.
  const width = inline.some(mustBreak)
    ? Infinity
    : ([project.width, ...USUAL_WIDTHS].find((limit) => limit >= longest) ?? Infinity);
  const expandsArrays = shown.some((other) => {
    const isExpanded = other.type === 'array' && sourceOf(text, other).includes('\n');
    const line =
      isExpanded && other.children?.every(({ children }) => !children) ? inlineText(text, other, '') : undefined;
    return line !== undefined && columnsAs(text, other, line, own) <= width;
  });
  return { ...own, width, expandsArrays };
}

export function inlineValue(value: unknown, layout: JsonLayout): string {
  const parts = partsOf(value, (inner) => inlineValue(inner, layout));
  const [open, close, padding] = Array.isArray(value) ? ['[', ']', ''] : ['{', '}', layout.bracePadding];
  return parts.length === 0 ? JSON.stringify(value) : open + padding + parts.join(', ') + padding + close;
}

/** Objects get one member per line, which a formatter keeps at any width. `wrapLines` breaks long arrays. */
export function expandedValue(value: unknown, layout: JsonLayout, indent: string): string {
  const parts = partsOf(value, (inner) => expandedValue(inner, layout, indent + layout.indent));
  const isShort = Array.isArray(value) && !layout.expandsArrays && !parts.some((part) => part.includes('\n'));
  return parts.length === 0 || isShort
    ? inlineValue(value, layout)
    : expand(Array.isArray(value), parts, layout, indent);
}

/** Breaks the lines from `start` to `end` that are too long. In a new value (one inside that range), objects expand. */
export function wrapLines(text: string, start: number, end: number, layout: JsonLayout): string {
  const root = layout.width === Infinity ? undefined : parseTree(text, [], { allowTrailingComma: true });
  const print = (node: Node, indent: string, before: string, after: string, inNew: boolean): string => {
    const { children = [], type, offset } = node;
    const source = sourceOf(text, node);
    const fits = !mustBreak(node) && columnsOf(before + source + after, layout) <= layout.width;
    if (children.length === 0 || (fits && !(inNew && source.includes('{')))) return source;
    const inner = indent + layout.indent;
    const isNew = inNew || (start <= offset && endOf(node) <= end);
    const parts = children.map((child, index) => {
      const key = text.slice(child.offset, valueOf(child).offset);
      return key + print(valueOf(child), inner, inner + key, index < children.length - 1 ? ',' : '', isNew);
    });
    const isNumbers = children.every((child) => child.type === 'number');
    return expand(type === 'array', isNumbers ? filled(parts, inner, layout) : parts, layout, indent);
  };
  return (root ? lineStarters(text, root) : [])
    .filter((node) => endOf(node) >= start && node.offset <= end && isInline(text, node, layout))
    .reduceRight((result, node) => {
      const printed = print(node, indentAt(text, node), lineBefore(text, node), commaAfter(text, node), false);
      return result.slice(0, node.offset) + printed + result.slice(endOf(node));
    }, text);
}

/** Whether an object or array is on one line, with a formatter's spacing. */
export function isInline(text: string, node: Node, layout: Formatting): boolean {
  const { type, children = [] } = node;
  const isSpaced = (child: Node): boolean => {
    const [key, value = child] = child.type === 'property' ? (child.children ?? []) : [];
    if (key && text.slice(endOf(key), value.offset) !== ': ') return false;
    return !value.children?.length || isInline(text, value, layout);
  };
  return (
    children.length > 0 &&
    sourceOf(text, node) === inlineText(text, node, type === 'array' ? '' : layout.bracePadding) &&
    children.every(isSpaced)
  );
}

/** An object or array rewritten on one line. Undefined if it contains a comment or a multi-line child. */
export function inlineText(text: string, node: Node, padding: string): string | undefined {
  const children = node.children ?? [];
  const parts = children.map((child) => sourceOf(text, child));
  const starts = [...children.map(({ offset }) => offset), endOf(node)];
  const gaps = [node.offset, ...children.map(endOf)].map((from, index) => text.slice(from, starts[index]));
  if (gaps.some((gap) => gap.includes('/')) || parts.some((part) => part.includes('\n'))) return undefined;
  const inside = padding + parts.join(', ') + (parts.length > 0 ? padding : '');
  return node.type === 'array' ? `[${inside}]` : `{${inside}}`;
}

export function sourceOf(text: string, node: Node): string {
  return text.slice(node.offset, endOf(node));
}

export function endOf({ offset, length }: Node): number {
  return offset + length;
}

/** A member's value, or the element itself. */
export function valueOf(child: Node): Node {
  return child.type === 'property' ? (child.children?.[1] ?? child) : child;
}

export function lineBefore(text: string, { offset }: Node): string {
  return text.slice(text.lastIndexOf('\n', offset) + 1, offset);
}

export function indentAt(text: string, node: Node): string {
  return /^[ \t]*/.exec(lineBefore(text, node))?.[0] ?? '';
}

/** The non-empty objects and arrays that start a line, or follow a key that starts a line. */
function lineStarters(text: string, node: Node): Node[] {
  if (!node.children?.length) return [];
  const below = sourceOf(text, node).includes('\n') ? node.children : [];
  const starting = below.filter((child) => lineBefore(text, child).trim() === '');
  return [node, ...starting.flatMap((child) => lineStarters(text, valueOf(child)))];
}

/** Prettier always breaks an array of several objects, or several arrays, that each have more than one child. */
function mustBreak({ type, children = [] }: Node): boolean {
  const isTable =
    type === 'array' &&
    children.length > 1 &&
    children.every((child) => child.type === children[0]?.type && (child.children?.length ?? 0) > 1);
  return isTable || children.some(mustBreak);
}

function partsOf(value: unknown, print: (inner: unknown) => string): string[] {
  if (Array.isArray(value)) return value.map((element) => print(element));
  return Object.entries(isRecord(value) ? value : {})
    .filter(([, inner]) => inner !== undefined)
    .map(([key, inner]) => `${JSON.stringify(key)}: ${print(inner)}`);
}

function expand(isArray: boolean, parts: readonly string[], layout: JsonLayout, indent: string): string {
  const lines = parts.map((part) => layout.lineEnd + indent + layout.indent + part);
  const inside = lines.join(',') + layout.lineEnd + indent;
  return isArray ? `[${inside}]` : `{${inside}}`;
}

/** Puts as many numbers on each line as fit. */
function filled(numbers: readonly string[], indent: string, layout: JsonLayout): string[] {
  const lines: string[] = [];
  numbers.forEach((number, index) => {
    const longer = `${lines.at(-1) ?? ''}, ${number}`;
    const comma = index < numbers.length - 1 ? ',' : '';
    if (index > 0 && columnsOf(indent + longer + comma, layout) <= layout.width) lines.splice(-1, 1, longer);
    else lines.push(number);
  });
  return lines;
}

function commaAfter(text: string, node: Node): string {
  return text[endOf(node)] === ',' ? ',' : '';
}

/** The width that the node's line would have if the node were written as `source`. */
function columnsAs(text: string, node: Node, source: string, formatting: Formatting): number {
  return columnsOf(lineBefore(text, node) + source + commaAfter(text, node), formatting);
}

function columnsOf(line: string, { tabWidth }: Formatting): number {
  return widthOf(line.replaceAll('\t', ' '.repeat(tabWidth)));
}
