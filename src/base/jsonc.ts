// JSON as people save it, with comments and trailing commas, read as a tree that remembers where each value stands.
import { createScanner, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { FileError } from './errors';
import { lineEndOf, lineFinder } from './text';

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
 * Adds a last element to an array, or a last member to an object, indented as its neighbours are.
 * Unlike the library's `modify`, it reformats none of them.
 */
export function appendChild(text: string, parent: Node, value: unknown, key?: string): string {
  const end = lineEndOf(text);
  const last = parent.children?.at(-1);
  const unit = /^[ \t]+(?=["{[])/m.exec(text)?.[0] ?? '  ';
  const render = (indent: string, spread: boolean): string =>
    (key === undefined ? '' : `${JSON.stringify(key)}: `) +
    JSON.stringify(value, null, spread ? unit : undefined).replaceAll('\n', end + indent);
  const lineBefore = (node: Node): string => text.slice(text.lastIndexOf('\n', node.offset) + 1, node.offset);

  if (!last) {
    const outer = /^[ \t]*/.exec(lineBefore(parent))?.[0] ?? '';
    const inside = parent.offset + 1;
    const closesOnOwnLine = text.slice(inside, parent.offset + parent.length).includes('\n');
    return (
      text.slice(0, inside) +
      end +
      outer +
      unit +
      render(outer + unit, true) +
      (closesOnOwnLine ? '' : end + outer) +
      text.slice(inside)
    );
  }
  const lastEnd = last.offset + last.length;
  const indent = lineBefore(last);
  if (indent.trim()) return `${text.slice(0, lastEnd)}, ${render('', false)}${text.slice(lastEnd)}`;
  // A comment after the last child stays on its line, and a habit of trailing commas is kept.
  const [tail = '', comma = ''] = /^(,?)(?:[ \t]*\/\/[^\r\n]*)?/.exec(text.slice(lastEnd)) ?? [];
  const added = render(indent, key !== undefined || text.slice(last.offset, lastEnd).includes('\n'));
  return (
    text.slice(0, lastEnd) +
    (comma ? '' : ',') +
    tail +
    end +
    indent +
    added +
    comma +
    text.slice(lastEnd + tail.length)
  );
}

export function replaceValue(text: string, node: Node, value: unknown): string {
  return text.slice(0, node.offset) + JSON.stringify(value) + text.slice(node.offset + node.length);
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
