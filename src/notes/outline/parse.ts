// Nests blocks under the headings, labels and list items that they belong to.
import { FileError } from '../../base/errors';
import { msg } from '../../base/message';
import { withoutColour } from '../../base/text';
import { leadingDate } from '../dates';
import { scanBlocks } from './blocks';
import { LOOSE, makeNode, type Node, type Outline } from './node';

const MAX_DEPTH = 100;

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

/** `topics` are blocks with a known section or field label. Each ends the loose section above it. */
export function nest(file: string, blocks: readonly Node[], topics: ReadonlySet<Node> = new Set()): Node {
  const root = makeNode('root', -1, -1);
  // A stack: each open node is followed by its children so far. On closing, they move to an array of exact size.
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
    closeWhile((parent, firstChild) => parent !== root && !contains(parent, firstChild, block, topics));
    // A horizontal rule only separates blocks, so it is not added to the tree.
    belowRule = block.type === 'rule' || (belowRule && block.type !== 'heading');
    if (block.type === 'rule') continue;
    block.belowRule = belowRule;
    for (const at of open) (pending[at] ?? root).end = block.last;
    if (open.push(pending.push(block) - 1) > MAX_DEPTH + 1) {
      const message = msg`The text is nested more than ${MAX_DEPTH} levels deep, so it was not read.`;
      throw new FileError(file, block.first + 1, message);
    }
  }
  closeWhile(() => true);
  return root;
}

function contains(parent: Node, firstChild: Node | undefined, block: Node, topics: ReadonlySet<Node>): boolean {
  if (parent.type === 'heading' && parent.rank < LOOSE) return block.type !== 'heading' || block.rank > parent.rank;
  if (block.type === 'rule') return false;
  if (parent.type === 'heading') return looseHeadingContains(parent, firstChild, block, topics);
  if (block.type === 'heading') return false;
  if (parent.type === 'item') {
    return block.indent > parent.indent + 1 || (block.type !== 'item' && block.indent > parent.indent);
  }
  // A list directly below "Label: value" or a dated line is that line's detail.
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

/** A section under a loose heading has no end marker, so it ends where a new topic starts. */
function looseHeadingContains(
  parent: Node,
  firstChild: Node | undefined,
  block: Node,
  topics: ReadonlySet<Node>,
): boolean {
  const startsTopic = block.type !== 'item' && block.indent === 0 && topics.has(block);
  if (block.type === 'heading') {
    return block.rank === LOOSE && !startsTopic && topics.has(parent) && (firstChild?.type ?? 'heading') === 'heading';
  }
  // A dated line after a blank line belongs to a log, not to the list above it.
  const followsGap = block.indent === 0 && block.first > parent.end + 1;
  if (firstChild && followsGap && leadingDate(block.raw) && !leadingDate(firstChild.raw)) return false;
  if (block.type !== 'text' || block.indent > 0) return true;
  return !startsTopic && firstChild?.type !== 'item';
}
