// Parses and edits JSON with comments and trailing commas, as a tree that records each value's position.
import { createScanner, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { FileError } from './errors';
import { DEFAULT_FORMATTING } from './formatting';
import {
  endOf,
  expandedValue,
  indentAt,
  inlineValue,
  isInline,
  layoutOf,
  lineBefore,
  sourceOf,
  wrapLines,
  type JsonLayout,
} from './json-layout';
import { msg, type Text } from './message';
import { lineFinder } from './text';

const MAX_DEPTH = 100;

const CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, Text>> = {
  CommaExpected: msg`a comma is missing before this`,
  ColonExpected: msg`a colon is missing`,
  ValueExpected: msg`a value is missing`,
  PropertyNameExpected: msg`a name in double quotes is missing`,
  CloseBraceExpected: msg`a closing } is missing`,
  CloseBracketExpected: msg`a closing ] is missing`,
  EndOfFileExpected: msg`there is more text after the end`,
  UnexpectedEndOfString: msg`a string is not closed`,
  UnexpectedEndOfComment: msg`a comment is not closed`,
  InvalidEscapeCharacter: msg`a backslash must be written \\\\`,
  InvalidCharacter: msg`a string contains an unescaped tab or control character`,
  InvalidSymbol: msg`this is not a JSON value; text needs straight double quotes`,
};

export function parseJsonc(file: string, text: string): Node {
  if (!text.trim()) {
    throw new FileError(file, 1, msg`The file is empty, which is not valid JSON. Restore it from git, or delete it.`);
  }
  if (text.trimStart().startsWith('```')) {
    throw new FileError(file, 1, msg`Invalid JSON: it is wrapped in a Markdown code fence. Remove the \`\`\` lines.`);
  }
  refuseDeepNesting(file, text);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (root && !first) return root;
  const cause = (first && CAUSES[printParseErrorCode(first.error)]) ?? msg`this cannot be read`;
  throw new FileError(file, lineFinder(text)(first?.offset ?? 0), msg`Invalid JSON: ${cause}.`);
}

/** The parser recurses, so depth is checked first. */
function refuseDeepNesting(file: string, text: string): void {
  const scanner = createScanner(text, true);
  let depth = 0;
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const char = text[scanner.getTokenOffset()];
    if (char === ']' || char === '}') depth = Math.max(0, depth - 1);
    else if ((char === '[' || char === '{') && ++depth > MAX_DEPTH) {
      const message = msg`The JSON is nested more than ${MAX_DEPTH} levels deep, so it was not read.`;
      throw new FileError(file, scanner.getTokenStartLine() + 1, message);
    }
  }
}

/** An object's members in file order. */
export function membersOf(node: Node): [string, Node][] {
  if (node.type !== 'object') return [];
  return (node.children ?? []).flatMap(({ children: [key, value] = [] }) =>
    key && value ? [[String(key.value), value] as [string, Node]] : [],
  );
}

/**
 * Appends an element to an array, or a member to an object, in the layout of its siblings. Unlike the library's
 * `modify`, it reformats a sibling only if its line becomes too long.
 */
export function appendChild(
  text: string,
  parent: Node,
  value: unknown,
  key?: string,
  formatting = DEFAULT_FORMATTING,
): string {
  const layout = layoutOf(text, parent, formatting);
  const { lineEnd } = layout;
  const name = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const inline = name + inlineValue(value, layout);
  const insert = (at: number, added: string, replaced = 0): string =>
    wrapLines(text.slice(0, at) + added + text.slice(at + replaced), at, at + added.length, layout);

  const last = parent.children?.at(-1);
  if (!last) {
    const isWord = key === undefined && typeof value !== 'object' && !layout.expandsArrays;
    if (parent.length === 2 && (isWord || isInInlineParent(text, parent, layout))) {
      const padding = key === undefined ? '' : layout.bracePadding;
      return insert(parent.offset + 1, padding + inline + padding);
    }
    const outer = indentAt(text, parent);
    const inner = outer + layout.indent;
    const closing = sourceOf(text, parent).includes('\n') ? '' : lineEnd + outer;
    return insert(parent.offset + 1, lineEnd + inner + name + expandedValue(value, layout, inner) + closing);
  }
  const compact = name + JSON.stringify(value);
  const indent = lineBefore(text, last);
  if (indent.trim()) return insert(endOf(last), `, ${isInline(text, parent, layout) ? inline : compact}`);
  // A comment after the last child stays on its line, and trailing commas are kept.
  const [tail = '', comma = ''] = /^(,?)(?:[ \t]*\/\/[^\r\n]*)?/.exec(text.slice(endOf(last))) ?? [];
  const isOneLine = key === undefined && last.children?.length && !sourceOf(text, last).includes('\n');
  const oneLine = isInline(text, last, layout) ? inline : compact;
  const added = isOneLine ? oneLine : name + expandedValue(value, layout, indent);
  return insert(endOf(last), (comma ? '' : ',') + tail + lineEnd + indent + added + comma, tail.length);
}

/** The layout of the `ignored` nodes is not copied. */
export function replaceValue(
  text: string,
  node: Node,
  value: unknown,
  formatting = DEFAULT_FORMATTING,
  ignored: readonly Node[] = [node],
): string {
  const layout = layoutOf(text, node, formatting, ignored);
  const startsLine = lineBefore(text, node.parent?.type === 'property' ? node.parent : node).trim() === '';
  const added = startsLine ? expandedValue(value, layout, indentAt(text, node)) : inlineValue(value, layout);
  const replaced = text.slice(0, node.offset) + added + text.slice(endOf(node));
  return wrapLines(replaced, node.offset, node.offset + added.length, layout);
}

function isInInlineParent(text: string, { parent }: Node, layout: JsonLayout): boolean {
  const holder = parent?.type === 'property' ? parent.parent : parent;
  return holder !== undefined && isInline(text, holder, layout);
}

/** Removes an element or a member, with the comma and the line break that `appendChild` adds. */
export function removeChild(text: string, child: Node): string {
  const siblings = child.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(child) - 1];
  const childEnd = endOf(child);
  const ownComma = /^\s*,/.exec(text.slice(childEnd))?.[0] ?? '';
  // The line break that ends a comment must stay, unless another follows.
  const rest = text.slice(childEnd + ownComma.length);
  const upTo = text.slice(0, child.offset);
  const onOwnLine = /^[ \t]*[\r\n]/.test(rest);
  let before = onOwnLine || (/[,[{]$/.test(upTo.trimEnd()) && !/\/\/.*$/.test(upTo.trimEnd())) ? upTo.trimEnd() : upTo;
  if (previous && !ownComma) {
    const end = endOf(previous);
    before = before.slice(0, end) + before.slice(end).replace(/^((?:\s|\/\/.*|\/\*[^]*?\*\/)*),/, '$1');
  }
  const isEmptied = siblings.length === 1 && before.length === (child.parent?.offset ?? 0) + 1;
  return before + (isEmptied ? rest.replace(/^\s+(?=[\]}])/, '') : rest);
}
