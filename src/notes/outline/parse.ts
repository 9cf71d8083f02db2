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

export function nest(file: string, blocks: readonly Node[]): Node {
  const root = makeNode('root', -1, -1);
  const open = [root];
  let belowRule = false;
  for (const block of blocks) {
    while (open.length > 1 && !holds(open.at(-1) ?? root, block)) open.pop();
    // A rule separates what is above it from what is below, and belongs to neither.
    belowRule = block.type === 'rule' || (belowRule && block.type !== 'heading');
    if (block.type === 'rule') continue;
    block.belowRule = belowRule;
    open.at(-1)?.children.push(block);
    for (const node of open) node.end = block.last;
    if (open.push(block) > MAX_DEPTH + 1) {
      throw new FileError(
        file,
        block.first + 1,
        `The text is nested more than ${MAX_DEPTH} levels deep, so it was not read.`,
      );
    }
  }
  return root;
}

function holds(parent: Node, block: Node): boolean {
  if (parent.type === 'heading' && parent.rank < LOOSE) return block.type !== 'heading' || block.rank > parent.rank;
  if (block.type === 'rule') return false;
  if (parent.type === 'heading') return looseHeadingHolds(parent, block);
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
function looseHeadingHolds(parent: Node, block: Node): boolean {
  const startsTopic = block.opensTopic === true && block.indent === 0 && block.type !== 'item';
  const [firstChild] = parent.children;
  if (block.type === 'heading') {
    return (
      block.rank === LOOSE &&
      !startsTopic &&
      parent.opensTopic === true &&
      (firstChild?.type ?? 'heading') === 'heading'
    );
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
