// JSON as people save it, with comments and trailing commas, read as a tree that remembers where each value stands.
import { createScanner, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { FileError } from './errors';
import { DEFAULT_FORMATTING } from './formatting';
import {
  endOf,
  foldedValue,
  indentAt,
  isFolded,
  layoutOf,
  lineBefore,
  sourceOf,
  spreadValue,
  wrapLines,
  type JsonLayout,
} from './json-layout';
import { lineFinder } from './text';

const MAX_DEPTH = 100;

const CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  CommaExpected: 'a comma is missing before this',
  ColonExpected: 'a colon is missing',
  ValueExpected: 'a value is missing',
  PropertyNameExpected: 'a name in double quotes is missing',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  EndOfFileExpected: 'there is more text after the end',
  UnexpectedEndOfString: 'a string is not closed',
  UnexpectedEndOfComment: 'a comment is not closed',
  InvalidEscapeCharacter: 'a backslash must be written \\\\',
  InvalidCharacter: 'a string holds a raw tab or control character',
  InvalidSymbol: 'this is no JSON value; text needs straight double quotes',
};

export function parseJsonc(file: string, text: string): Node {
  if (!text.trim()) {
    throw new FileError(file, 1, 'The file is empty, which is not valid JSON. Restore it from git, or delete it.');
  }
  if (text.trimStart().startsWith('```')) {
    throw new FileError(file, 1, 'Invalid JSON: it is wrapped in a Markdown code fence. Remove the ``` lines.');
  }
  refuseDeepNesting(file, text);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (root && !first) return root;
  const cause = (first && CAUSES[printParseErrorCode(first.error)]) ?? 'this cannot be read';
  throw new FileError(file, lineFinder(text)(first?.offset ?? 0), `Invalid JSON: ${cause}.`);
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
      throw new FileError(
        file,
        scanner.getTokenStartLine() + 1,
        `The JSON is nested more than ${MAX_DEPTH} levels deep, so it was not read.`,
      );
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
 * Adds a last element to an array, or a last member to an object, laid out as its neighbours are.
 * Unlike the library's `modify`, it reformats none of them, but for a line that it makes too long.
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
  const folded = name + foldedValue(value, layout);
  const insert = (at: number, added: string, replaced = 0): string =>
    wrapLines(text.slice(0, at) + added + text.slice(at + replaced), at, at + added.length, layout);

  const last = parent.children?.at(-1);
  if (!last) {
    const isWord = key === undefined && typeof value !== 'object' && !layout.spreadsArrays;
    if (parent.length === 2 && (isWord || isInFolded(text, parent, layout))) {
      const padding = key === undefined ? '' : layout.bracePadding;
      return insert(parent.offset + 1, padding + folded + padding);
    }
    const outer = indentAt(text, parent);
    const inner = outer + layout.indent;
    const closing = sourceOf(text, parent).includes('\n') ? '' : lineEnd + outer;
    return insert(parent.offset + 1, lineEnd + inner + name + spreadValue(value, layout, inner) + closing);
  }
  const compact = name + JSON.stringify(value);
  const indent = lineBefore(text, last);
  if (indent.trim()) return insert(endOf(last), `, ${isFolded(text, parent, layout) ? folded : compact}`);
  // A comment after the last child stays on its line, and a habit of trailing commas is kept.
  const [tail = '', comma = ''] = /^(,?)(?:[ \t]*\/\/[^\r\n]*)?/.exec(text.slice(endOf(last))) ?? [];
  const isOneLine = key === undefined && last.children?.length && !sourceOf(text, last).includes('\n');
  const oneLine = isFolded(text, last, layout) ? folded : compact;
  const added = isOneLine ? oneLine : name + spreadValue(value, layout, indent);
  return insert(endOf(last), (comma ? '' : ',') + tail + lineEnd + indent + added + comma, tail.length);
}

/** `unlike` are nodes whose layout is not to be followed. */
export function replaceValue(
  text: string,
  node: Node,
  value: unknown,
  formatting = DEFAULT_FORMATTING,
  unlike: readonly Node[] = [node],
): string {
  const layout = layoutOf(text, node, formatting, unlike);
  const startsLine = lineBefore(text, node.parent?.type === 'property' ? node.parent : node).trim() === '';
  const added = startsLine ? spreadValue(value, layout, indentAt(text, node)) : foldedValue(value, layout);
  const replaced = text.slice(0, node.offset) + added + text.slice(endOf(node));
  return wrapLines(replaced, node.offset, node.offset + added.length, layout);
}

function isInFolded(text: string, { parent }: Node, layout: JsonLayout): boolean {
  const holder = parent?.type === 'property' ? parent.parent : parent;
  return holder !== undefined && isFolded(text, holder, layout);
}

/** Takes an element or a member out, with the comma and the line break that `appendChild` puts in. */
export function removeChild(text: string, child: Node): string {
  const siblings = child.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(child) - 1];
  const childEnd = child.offset + child.length;
  const ownComma = /^\s*,/.exec(text.slice(childEnd))?.[0] ?? '';
  // The line break that ends a comment must stay, unless another follows.
  const rest = text.slice(childEnd + ownComma.length);
  const upTo = text.slice(0, child.offset);
  const onOwnLine = /^[ \t]*[\r\n]/.test(rest);
  let before = onOwnLine || (/[,[{]$/.test(upTo.trimEnd()) && !/\/\/.*$/.test(upTo.trimEnd())) ? upTo.trimEnd() : upTo;
  if (previous && !ownComma) {
    const end = previous.offset + previous.length;
    before = before.slice(0, end) + before.slice(end).replace(/^((?:\s|\/\/.*|\/\*[^]*?\*\/)*),/, '$1');
  }
  const isEmptied = siblings.length === 1 && before.length === (child.parent?.offset ?? 0) + 1;
  return before + (isEmptied ? rest.replace(/^\s+(?=[\]}])/, '') : rest);
}
