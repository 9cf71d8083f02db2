// Nests blocks under the headings, labels and list items that they belong to.
import { FileError } from '../../base/errors';
import { withoutColour } from '../../base/text';
import { leadingDate } from '../dates';
import { scanBlocks } from './blocks';
import { LOOSE, makeNode, type Node, type Outline } from './node';

const MAX_DEPTH = 100;

/** The tree as the layout alone gives it. */
export function parseOutline(file: string, text: string): Outline {
  const { lines, blocks } = parseBlocks(file, text);
  return { root: nest(file, blocks), lines };
}

export function parseBlocks(file: string, text: string): { lines: string[]; blocks: Node[] } {
  const split = text.split(text.includes('\r') ? /\r\n?|\n/ : '\n');
  const lines = text.includes('\x1b') ? split.map(withoutColour) : split;
  if (lines.at(-1) === '') lines.pop();
  return { lines, blocks: scanBlocks(lines, /\.txt$/i.test(file)) };
}

/** `topics` are the blocks that are known to open a topic, and so to end a loose section above them. */
export function nest(file: string, blocks: readonly Node[], topics: ReadonlySet<Node> = new Set()): Node {
  const root = makeNode('root', -1, -1);
  // Each open node is followed by its children so far. It takes them when it closes, in an array of just their number.
  const pending = [root];
  const open = [0];
  const closeWhile = (shouldClose: (parent: Node, firstChild: Node | undefined) => boolean): void => {
    for (let at = open.at(-1); at !== undefined; at = open.at(-1)) {
      const parent = pending[at] ?? root;
      if (!shouldClose(parent, pending[at + 1])) return;
      if (pending.length > at + 1) parent.children = pending.splice(at + 1);
      open.pop();
    }
  };
  let belowRule = false;
  for (const block of blocks) {
    closeWhile((parent, firstChild) => parent !== root && !holds(parent, firstChild, block, topics));
    // A rule separates what is above it from what is below, and belongs to neither.
    belowRule = block.type === 'rule' || (belowRule && block.type !== 'heading');
    if (block.type === 'rule') continue;
    block.belowRule = belowRule;
    for (const at of open) (pending[at] ?? root).end = block.last;
    if (open.push(pending.push(block) - 1) > MAX_DEPTH + 1) {
      throw new FileError(
        file,
        block.first + 1,
        `The text is nested more than ${MAX_DEPTH} levels deep, so it was not read.`,
      );
    }
  }
  closeWhile(() => true);
  return root;
}

function holds(parent: Node, firstChild: Node | undefined, block: Node, topics: ReadonlySet<Node>): boolean {
  if (parent.type === 'heading' && parent.rank < LOOSE) return block.type !== 'heading' || block.rank > parent.rank;
  if (block.type === 'rule') return false;
  if (parent.type === 'heading') return looseHeadingHolds(parent, firstChild, block, topics);
  if (block.type === 'heading') return false;
  if (parent.type === 'item') {
    return block.indent > parent.indent + 1 || (block.type !== 'item' && block.indent > parent.indent);
  }
  // The list right below "Label: value", or below a dated line, is its detail.
  if (parent.type === 'text') {
    return (
      block.type === 'item' &&
      block.first === parent.end + 1 &&
      block.indent >= parent.indent &&
      (parent.field ?? leadingDate(parent.raw)) !== undefined
    );
  }
  return false;
}

/** Nothing marks the end of such a section, so it ends where the writing shows a new topic. */
function looseHeadingHolds(
  parent: Node,
  firstChild: Node | undefined,
  block: Node,
  topics: ReadonlySet<Node>,
): boolean {
  const startsTopic = block.type !== 'item' && block.indent === 0 && topics.has(block);
  if (block.type === 'heading') {
    return block.rank === LOOSE && !startsTopic && topics.has(parent) && (firstChild?.type ?? 'heading') === 'heading';
  }
  // A dated line after a gap belongs to a log, not to the list above it.
  if (
    firstChild &&
    block.indent === 0 &&
    block.first > parent.end + 1 &&
    leadingDate(block.raw) &&
    !leadingDate(firstChild.raw)
  ) {
    return false;
  }
  if (block.type !== 'text' || block.indent > 0) return true;
  return !startsTopic && firstChild?.type !== 'item';
}
