// A line of the notes that the brief could quote, as plain data.
import type { Node } from '../../../notes/outline/node';
import type { Notes } from '../../../notes/progress/timeline';
import type { Share } from '../shares';
import type { Freshness } from './freshness';

export const NOUNS = {
  goal: ['line of the goal', 'lines of the goal'],
  step: ['step', 'steps'],
  issue: ['known issue', 'known issues'],
  lesson: ['rule or lesson', 'rules and lessons'],
  done: ['completed item', 'completed items'],
  superseded: ['closed or superseded item', 'closed or superseded items'],
  old: ['old open item', 'old open items'],
  other: ['other line', 'other lines'],
} as const;

const WHOLE_BLOCK = 900;

export type Noun = keyof typeof NOUNS;

export interface Excerpt {
  node: Node;
  /** From 0. It is the node's first, but in a long block of code. */
  line: number;
  /** Its number or label in a list. Without one, it keeps the file's own marker. */
  lead: string | undefined;
  text: string;
  /** Where no label above it says how old it is. */
  age?: string | undefined;
  noun: Noun;
  share: Share;
  /** Within its share, the lowest goes first. */
  rank: number;
  /** The same among what the last session wrote. Undefined if it is older. */
  freshRank: number | undefined;
}

/** A label of Baton's, and what stands under it in the order in which it is shown. */
export interface Section {
  /** Undefined if its one excerpt has the label for its lead. */
  label: string | undefined;
  excerpts: Excerpt[];
  /** Whether a node above an excerpt is needed to understand it. */
  isContext: (above: Node) => boolean;
  /** Whether its headings say how old they are. */
  isDated?: boolean;
  /** It stands below all the others. */
  isLast?: boolean;
}

/** One file of notes, while its excerpts are taken. */
export interface Source {
  notes: Notes;
  freshness: Freshness;
  /** The nodes that some section has by now. */
  taken: Set<Node>;
  /** What is not offered at all, with the first of its lines. */
  omitted: Map<Noun, { count: number; line: number }>;
}

export function omit({ omitted }: Source, noun: Noun, line: number, count = 1): void {
  const known = omitted.get(noun);
  if (known) known.count += count;
  else if (count > 0) omitted.set(noun, { count, line });
}

export function wordsOf({ raw, box, table, subtitle }: Node): string {
  if (table) return `| ${table.cells.join(' | ')} |`;
  return `${box === undefined ? '' : `[${box}] `}${raw}${subtitle ? ` ${subtitle}` : ''}`;
}

/** A block of code or front matter, less its fences. A part of one would mislead, so only a long one is split into lines. */
export function codeParts(
  { outline }: Notes,
  { first, last, table }: Node,
): { first: number; last: number; text: string }[] {
  const lines = (table ? [] : outline.lines.slice(first, last + 1))
    .map((text, index) => ({ first: first + index, last: first + index, text }))
    .filter(({ text }) => /[\p{L}\p{N}]/u.test(text) && !/^\s*(?:```|~~~)/.test(text));
  const text = lines.map((line) => line.text).join('\n');
  return lines.length > 0 && text.length <= WHOLE_BLOCK ? [{ first, last, text }] : lines;
}

/** It ends in a colon, and means nothing without the lines below it. */
export function leadsIn({ raw, children }: Node): boolean {
  return children.length > 0 && /[:：][*_]*$/.test(raw.slice(-4));
}

/** The one heading that holds all the rest. */
export function titleOf({ outline: { root } }: Notes): Node | undefined {
  const last = root.children.at(-1);
  return last?.rank === 1 && last === root.children.find(({ type }) => type !== 'code') ? last : undefined;
}
