// Notes or a decision log as a tree of blocks, which together contain every line of the file.
import { splitLines } from '../../base/text';
import { runsNewestFirst } from '../decisions/append';
import { decisionsInNotes, type DecisionLog, type PlacedDecision } from '../decisions/read';
import { matchKey, plainText } from '../outline/inline';
import { LOOSE, ORDINAL, type Node } from '../outline/node';
import { batonLabelOf } from '../progress/handoff-records';
import { titleOf } from '../progress/marks';
import type { Progress } from '../progress/read';
import { isWrittenByBaton } from '../progress/state';

export interface Block {
  type: Node['type'];
  rank: number;
  /** Equal for the same block in every version, unless it was reworded. */
  key: string;
  words: string;
  /** For "Label: value", unless it is a step, an issue or a lesson. */
  label: string | undefined;
  /** A `status` line is one that every handoff rewrites. A `record` is an entry that Baton wrote. */
  role: 'status' | 'goal' | 'entry' | 'record' | 'decision' | undefined;
  /** It is a step, an issue or a lesson. */
  isListed: boolean;
  isDone: boolean;
  /** The day of an entry or decision, with the time if it has one. */
  date: string | undefined;
  /** The blank lines and rules above it. Every line keeps its line end. */
  gap: string[];
  lines: string[];
  children: Block[];
}

export interface BlockTree {
  root: Block;
  /** The blank lines and rules at the end. */
  tail: string[];
  newestFirst: boolean;
}

/** What the readers know about the node that starts at a line. `end` may take in the nodes that follow it. */
type Meaning = Partial<Pick<Block, 'key' | 'words' | 'label' | 'role' | 'isListed' | 'isDone' | 'date'>> & {
  end?: number;
};

export function notesTree(progress: Progress, text: string): BlockTree {
  const meanings = new Map<number, Meaning>();
  for (const item of progress.items) {
    const { node, kind, status, raw } = item;
    const isListed = kind === 'step' || kind === 'issue' || kind === 'lesson';
    const isStatus = kind === 'state' && isWrittenByBaton(progress, item);
    meanings.set(node.first, {
      isDone: status === 'done',
      ...(isListed && { isListed, label: undefined, words: raw }),
      ...(isStatus && { role: 'status', key: `status ${node.field?.label ?? ''}` }),
      ...(item === progress.goal[0] && { role: 'goal' }),
    });
  }
  addDecisions(decisionsInNotes(progress), meanings);
  for (const { node, end, isOwn, day } of progress.log.entries) {
    // The titles of two handoffs can be the same, but their facts never change.
    const facts = isOwn ? node.children.map(({ raw }) => raw).filter((raw) => batonLabelOf(raw)) : [];
    const date = day && `${day} ${/\d\d:\d\d/.exec(node.raw)?.[0] ?? ''}`;
    meanings.set(node.first, { end, date, role: isOwn ? 'record' : 'entry', key: [node.raw, ...facts].join('\n') });
  }
  return { ...treeOf(progress.outline.root, text, meanings), newestFirst: progress.log.newestFirst };
}

export function decisionsTree({ items, outline }: DecisionLog, text: string): BlockTree {
  const meanings = new Map<number, Meaning>();
  addDecisions(items, meanings);
  return { ...treeOf(outline.root, text, meanings), newestFirst: runsNewestFirst(items) };
}

function addDecisions(decisions: readonly PlacedDecision[], meanings: Map<number, Meaning>): void {
  for (const { node, id, title, date, dateHeading } of decisions) {
    const day = date ?? undefined;
    const key = `decision ${id ?? matchKey(title)}`;
    if (dateHeading) meanings.set(dateHeading.first, { date: day });
    meanings.set(node.first, { key, words: title, label: undefined, role: 'decision', date: day, end: node.end });
  }
}

function treeOf(root: Node, text: string, meanings: ReadonlyMap<number, Meaning>): Omit<BlockTree, 'newestFirst'> {
  const lines = splitLines(text);
  let cursor = 0;
  const takeUpTo = (end: number): string[] => lines.slice(cursor, (cursor = Math.max(cursor, end)));
  const blockOf = (node: Node, below: readonly Node[]): Block => {
    const { end, ...meaning } = meanings.get(node.first) ?? {};
    const [gap, own] = [takeUpTo(node.first), takeUpTo(node.last + 1)];
    const words = node.type === 'code' ? own.join('') : titleOf(node).replace(ORDINAL, '');
    const { type, rank, field } = node;
    const plain = {
      key: keyOfWords(words),
      words,
      label: field?.label,
      role: undefined,
      isListed: false,
      isDone: false,
      date: undefined,
    };
    return { type, rank, ...plain, ...meaning, gap, lines: own, children: blocksOf(below) };
  };
  const blocksOf = (nested: readonly Node[]): Block[] => {
    const nodes = nested.flatMap(withoutNestedLabels);
    const blocks: Block[] = [];
    for (let index = 0, node = nodes[0]; node; node = nodes[index]) {
      const end = meanings.get(node.first)?.end ?? node.end;
      const start = ++index;
      while ((nodes[index]?.first ?? Infinity) <= end) index++;
      blocks.push(blockOf(node, [...node.children, ...nodes.slice(start, index)]));
    }
    return blocks;
  };
  // One side may have added the title, so nothing nests in it.
  const title = root.children.find(({ type }) => type === 'heading');
  const isTitle = (node: Node): boolean => node === title && node.rank === 1 && !meanings.get(node.first)?.role;
  const top = root.children.flatMap((node) =>
    isTitle(node) ? [{ ...node, children: [], end: node.last }, ...node.children] : node,
  );
  return { root: blockOf(root, top), tail: lines.slice(cursor) };
}

/** Whether a label such as "**High priority:**" nests in the one above depends on its list, so none does here. */
function withoutNestedLabels(node: Node): Node[] {
  const at = node.rank === LOOSE ? node.children.findIndex(({ type }) => type === 'heading') : -1;
  if (at < 0) return [node];
  const children = node.children.slice(0, at);
  return [
    { ...node, children, end: children.at(-1)?.end ?? node.last },
    ...node.children.slice(at).flatMap(withoutNestedLabels),
  ];
}

export function keyOfWords(raw: string): string {
  return matchKey(plainText(raw));
}

/** Text without its spacing, case, bullets, emphasis and full stops. Unlike a key, it keeps signs such as “<” and links. */
export function gistOf(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/^[\s>#]*(?:[-+*]\s)?|[*_`]|[.。;!]\s*$|\s/gm, '');
}

/** The block's lines, with all that is below it. */
export function linesIn({ lines, children }: Block): string[] {
  return [...lines, ...children.flatMap((child) => [...child.gap, ...linesIn(child)])];
}

export function blocksIn({ children }: Block): Block[] {
  return children.flatMap((child) => [child, ...blocksIn(child)]);
}

/** The lines without what changes when a neighbour is added: their numbers, and the line end of the last. */
export function contentOf(lines: readonly string[]): string {
  return lines.map((line) => line.replace(ORDINAL, '$1').trimEnd()).join('\n');
}
