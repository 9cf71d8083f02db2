// A line of the notes that the brief could quote, as plain data.
import type { Node } from '../../../notes/outline/node';
import type { Notes } from '../../../notes/progress/read';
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

export type Noun = keyof typeof NOUNS;

export interface Excerpt {
  node: Node;
  /** From 0. It is the node's first, but in a block of code. */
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

/** The lines of a block of code or front matter, less its fences. */
export function codeLines({ outline }: Notes, { first, last, table }: Node): { line: number; text: string }[] {
  return (table ? [] : outline.lines.slice(first, last + 1))
    .map((text, index) => ({ line: first + index, text }))
    .filter(({ text }) => /[\p{L}\p{N}]/u.test(text) && !/^\s*(?:```|~~~)/.test(text));
}

/** The one heading that holds all the rest. */
export function titleOf({ outline: { root } }: Notes): Node | undefined {
  const last = root.children.at(-1);
  return last?.rank === 1 && last === root.children.find(({ type }) => type !== 'code') ? last : undefined;
}
