// One node of the notes as a piece of the brief, and the headings that give it meaning.
import { lineKey } from '../../notes/history/match-lines';
import type { Node } from '../../notes/outline/node';
import type { Notes } from '../../notes/progress/read';
import type { Piece } from './pack';
import { FULL_BYTES, quoted, safe, SHORT_BYTES } from './quote';
import type { Sizes } from './shares';

export const NOUNS = {
  goal: ['line of the goal', 'lines of the goal'],
  step: ['step', 'steps'],
  issue: ['known issue', 'known issues'],
  lesson: ['rule or lesson', 'rules and lessons'],
  done: ['completed item', 'completed items'],
  superseded: ['closed or superseded item', 'closed or superseded items'],
  other: ['other line', 'other lines'],
} as const;

/** Shorter lines, such as "Tests pass", say something new under each heading. */
const TELLING_LETTERS = 16;

export function wordsOf({ raw, box, table, subtitle }: Node): string {
  if (table) return `| ${table.cells.join(' | ')} |`;
  return `${box === undefined ? '' : `[${box}] `}${raw}${subtitle ? ` ${subtitle}` : ''}`;
}

/** Its marker, as the file has it. */
export function leadOf({ type, marker, raw }: Node, depth: number): string {
  const own =
    type === 'heading'
      ? /[:：]\W*$/.test(raw)
        ? ''
        : '# '
      : type === 'item'
        ? `${/\d+/.exec(marker)?.[0].concat('.') ?? '-'} `
        : '';
  return '  '.repeat(Math.min(depth, 4)) + own;
}

export function notePiece(
  file: string,
  line: number,
  [lead, text]: [string, string],
  noun: Piece['noun'],
  shorten = safe,
): Piece {
  const key = (): string => {
    const letters = lineKey(text.slice(0, FULL_BYTES));
    return letters.length < TELLING_LETTERS ? '' : letters;
  };
  return quoted(
    lead,
    text,
    { noun, place: { file, line: line + 1 }, key, priority: undefined, fullPriority: undefined, children: undefined },
    shorten,
  );
}

export function sizesOf(text: string): Sizes {
  const bytes = Buffer.byteLength(text) + 5;
  return { short: Math.min(bytes, SHORT_BYTES), full: Math.min(bytes, FULL_BYTES) };
}

/** The one heading that holds all the rest. */
export function titleOf({ outline: { root } }: Notes): Node | undefined {
  const last = root.children.at(-1);
  return last?.rank === 1 && last === root.children.find(({ type }) => type !== 'code') ? last : undefined;
}

/** The nodes that hold this one, from the outermost. */
export function ancestorsOf({ outline }: Notes, node: Node): Node[] {
  const path: Node[] = [];
  for (let parent: Node | undefined = outline.root; parent && parent !== node;) {
    if (parent !== outline.root) path.push(parent);
    parent = parent.children.findLast(({ first }) => first <= node.first);
  }
  return path;
}

/** The lines of a block of code or front matter, less its fences. */
export function codeLines({ outline }: Notes, { first, last }: Node): { line: number; text: string }[] {
  return outline.lines
    .slice(first, last + 1)
    .map((text, index) => ({ line: first + index, text }))
    .filter(({ text }) => /[\p{L}\p{N}]/u.test(text) && !/^\s*(?:```|~~~)/.test(text));
}
