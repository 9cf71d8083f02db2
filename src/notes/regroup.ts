// Regroups the syntax tree by vocabulary: a bare "Completed" is a heading, and "Next:" ends the list above it.
import { findSessionNumber, leadingDate } from './dates';
import { fieldOf, hashHeading, indentOf, isBare, isItem, rescan, unquoted } from './outline/blocks';
import { labelOf, LOOSE, LOOSE_ENTRY, makeNode, PLAIN_ENTRY, type Node, type Outline } from './outline/node';
import { nest, parseBlocks } from './outline/parse';
import { fieldKindOf, sectionKindOf } from './vocabulary';

export function readOutline(file: string, text: string): Outline {
  const { lines, blocks: scanned } = parseBlocks(file, text);
  const blocks = regrouped(scanned, lines);
  promoteEntries(blocks, lines);
  return { root: nest(file, blocks, new Set(blocks.filter(opensTopic))), lines };
}

/** A separate function, because otherwise one long text makes V8 deoptimize `readOutline` for all later calls. */
function regrouped(scanned: readonly Node[], lines: readonly string[]): Node[] {
  const blocks: Node[] = [];
  for (const block of scanned) {
    if (block.type === 'text' || block.type === 'item') splitAtLabels(block, lines, blocks);
    else if (block.type === 'heading') blocks.push(ranked(block, lines, blocks.at(-1)));
    else blocks.push(block.type === 'code' ? uncommented(block, lines) : block);
  }
  return blocks;
}

/** Adds an item or paragraph to `blocks`, split at each line that is a heading or starts with a known label. */
function splitAtLabels(block: Node, lines: readonly string[], blocks: Node[]): void {
  const hasMarker = block.box !== undefined || block.marker.trim() !== '';
  if (hasMarker && block.last === block.first) {
    blocks.push(block);
    return;
  }
  let start = block.first;
  const addUpTo = (last: number): void => {
    for (const part of rescan(lines, start, last)) blocks.push(part);
  };
  for (let index = start + Number(hasMarker); index <= block.last; index++) {
    const line = lines[index] ?? '';
    const text = unquoted(line);
    const isIndented = index > start && indentOf(line) > indentOf(lines[start] ?? '');
    const rank =
      isIndented || indentOf(line) >= 2
        ? undefined
        : rankOfWords(text, index === start && startsBlock(index, blocks.at(-1)), lines[index + 1] ?? '');
    if (rank) {
      addUpTo(index - 1);
      blocks.push(makeNode('heading', index, index, text, { rank, field: fieldOf(text) }));
      start = index + 1;
    } else if (index > start && isLabelled(text, isIndented)) {
      addUpTo(index - 1);
      start = index;
    }
  }
  if (start === block.first) blocks.push(block);
  else addUpTo(block.last);
}

function rankOfWords(text: string, isApart: boolean, below: string): number | undefined {
  if (text.length > 100) return undefined;
  if (isApart && opensSession(text)) return LOOSE_ENTRY;
  return isBare(text) && (isApart || isItem(below)) && sectionKindOf(text, true) ? LOOSE : undefined;
}

function opensSession(text: string): boolean {
  return findSessionNumber(text)?.leading === true && !/[.。]$/.test(text);
}

function startsBlock(line: number, above: Node | undefined): boolean {
  return above?.last !== line - 1 || (above.type !== 'item' && above.type !== 'text');
}

/** Whether a line starts a new block: "Next:" always does, and other known labels do when indented. */
function isLabelled(text: string, isIndented: boolean): boolean {
  const field = fieldOf(text);
  const kind = field && sectionKindOf(field.label, true);
  return kind === 'next' || (kind !== undefined && isIndented && field?.value !== '');
}

/** `--- Title ---` and `**Title**` are used for both sessions and their sections, so the words decide the rank. */
function ranked(heading: Node, lines: readonly string[], above: Node | undefined): Node {
  const { raw, first, last, rank } = heading;
  if (rank === LOOSE && startsBlock(first, above) && opensSession(raw)) heading.rank = LOOSE_ENTRY;
  else if (rank === 2 && last === first && /^\s*-/.test(lines[first] ?? '') && sectionKindOf(raw)) heading.rank = 3;
  else if (rank === 3 && last > first && !sectionKindOf(raw) && (leadingDate(raw) ?? findSessionNumber(raw))) {
    heading.rank = 2;
  }
  return heading;
}

/** In plain text, a `#` comment line is a heading if it names a section or a session. */
function uncommented(code: Node, lines: readonly string[]): Node {
  const heading = hashHeading(lines[code.first] ?? '', code.first);
  if (!heading || code.table) return code;
  const { raw } = heading;
  heading.field = fieldOf(raw);
  const isSection = sectionKindOf(raw, true) !== undefined && !heading.field?.value;
  return isSection || leadingDate(raw) || findSessionNumber(raw)?.leading ? heading : code;
}

/** If a plain "Session 1" line precedes all underlined or framed headings, those headings nest under sessions. */
function promoteEntries(blocks: readonly Node[], lines: readonly string[]): void {
  const isSection = ({ rank, raw }: Node): boolean => rank > 1 && rank <= LOOSE_ENTRY && sectionKindOf(raw) !== 'goal';
  if (blocks.find(isSection)?.rank !== LOOSE_ENTRY) return;
  const sections = blocks.filter(isSection);
  if (sections.some(({ first }) => lines[first]?.startsWith('##'))) return;
  for (const section of sections) if (section.rank === LOOSE_ENTRY) section.rank = PLAIN_ENTRY;
}

function opensTopic(block: Node): boolean {
  const label = block.type === 'text' || block.rank === LOOSE ? labelOf(block) : undefined;
  return (
    label !== undefined && (sectionKindOf(label, block.type !== 'heading') ?? fieldKindOf(label, true)) !== undefined
  );
}
