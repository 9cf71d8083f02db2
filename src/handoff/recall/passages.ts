// Cuts notes into the passages that a search finds: an item with its details, a paragraph, a row, a whole decision.
import { findDate } from '../../notes/dates';
import type { Decision } from '../../notes/decisions/read';
import { descendants, type Node, type Outline } from '../../notes/outline/node';
import { fieldKindOf } from '../../notes/vocabulary';

export interface Block {
  /** Counted from 0. */
  line: number;
  /** As written. Only code has line breaks. */
  raw: string;
  isCode?: true;
  /** The character in its check box. */
  box?: string;
  /** The names of a row's cells. */
  header?: string[];
}

export interface Passage {
  /** All its blocks, for a first look. */
  text: string;
  /** The first is its title. */
  blocks: Block[];
  /** The headings and long items that it stands under, the nearest last. */
  under: string[];
  /** What follows and explains it. That is shown with it, and is searched as a passage of its own. */
  sequel: Block[];
  decision?: Pick<Decision, 'date' | 'superseded'>;
}

/** The details of a longer item are passages of their own. */
const LONG_ITEM = 600;
const LONGEST_SEQUEL = 6;

/** Only those that have a wanted text. */
export function passagesOf(
  { root, lines }: Outline,
  decisions: readonly Decision[],
  isWanted: (text: string) => boolean,
): Passage[] {
  const decided = new Map(decisions.map(({ line, date, superseded }) => [line - 1, { date, superseded }]));
  const topHeadings = root.children.filter(({ rank }) => rank === 1);
  const title = topHeadings.length === 1 && !findDate(topHeadings[0]?.raw ?? '') ? topHeadings[0] : undefined;
  const passages: Passage[] = [];
  const walk = ({ children }: Node, under: string[]): void => {
    children.forEach((node, index) => {
      const decision = decided.get(node.first);
      const isWhole = decision !== undefined || (isOneThing(node) && lengthOf(node) <= LONG_ITEM);
      const nodes = isWhole ? descendants(node, [node]) : [node];
      if (nodes.some((part) => isWanted(rawOf(part, lines)))) {
        const sequel = decision ? [] : isWhole ? reasonsAfter(children, index) : openingOf(node);
        const passage = passageOf(blocksOf(nodes, lines), { under, sequel: blocksOf(sequel, lines), decision });
        if (passage.text) passages.push(passage);
      }
      if (!isWhole) walk(node, node === title ? under : [...under, node.raw]);
    });
  };
  walk(root, []);
  return passages;
}

export function withSequel({ blocks, sequel }: Passage): Block[] {
  return [...blocks, ...sequel];
}

export function passageOf(blocks: Block[], { under = [], sequel = [], decision }: Partial<Passage> = {}): Passage {
  return { text: blocks.map(({ raw }) => raw).join('\n'), blocks, under, sequel, decision };
}

/** Without the headers of tables, which their rows name. */
export function blocksOf(nodes: readonly Node[], lines: readonly string[]): Block[] {
  return nodes
    .filter(({ type, table }) => type !== 'rule' && !(type === 'code' && table))
    .map((node) => ({
      line: node.first,
      raw: rawOf(node, lines),
      isCode: node.type === 'code' || undefined,
      box: node.box,
      header: node.table?.header,
    }));
}

function rawOf({ type, first, last, raw, subtitle }: Node, lines: readonly string[]): string {
  if (type === 'code') return lines.slice(first, last + 1).join('\n');
  return subtitle ? `${raw} ${subtitle}` : raw;
}

/** A section is so only if it gives a reason, as an attempt or a deleted decision does. */
function isOneThing({ type, children }: Node): boolean {
  return type !== 'heading' || (children.some(isReason) && children.every(({ field }) => field));
}

function isReason(node: Node | undefined): boolean {
  return node?.field !== undefined && namesReason(node.field.label);
}

export function namesReason(label: string): boolean {
  return ['reason', 'rejected'].includes(fieldKindOf(label, true) ?? '');
}

function lengthOf({ raw, children }: Node): number {
  return children.reduce((length, child) => length + lengthOf(child), raw.length);
}

function openingOf({ children }: Node): Node[] {
  const nodes: Node[] = [];
  for (const child of children) {
    if (nodes.push(child, ...openingOf(child)) >= LONGEST_SEQUEL) break;
  }
  return nodes.slice(0, LONGEST_SEQUEL);
}

/** The "Why: …" and "Rejected: …" right below a line. */
function reasonsAfter(siblings: readonly Node[], index: number): Node[] {
  let end = index + 1;
  while (isReason(siblings[end])) end++;
  return siblings.slice(index + 1, end);
}
