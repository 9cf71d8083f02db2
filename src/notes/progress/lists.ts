// Adds and removes single items, in the manner of the list that they stand in.
import { splitLines } from '../../base/text';
import { widthOf } from '../../base/width';
import { descendants, isProperHeading, type Node } from '../outline/node';
import { insertBlock, restyle, spliceLines } from '../outline/splice';
import { wordingOf } from '../wording';
import { doneStatus } from './done-status';
import { statusColumn, titleColumn } from './marks';
import type { Group, Item, ListKind, Progress } from './read';

/** An item to be written: one line of Markdown, and the lines of detail below it without their indentation. */
export interface NewItem {
  raw: string;
  details: string[];
  /** The row that it was, for a move within its table. */
  table?: Node['table'];
}

/** The item as it would be written elsewhere. */
export function copyOf({ outline }: Progress, { raw, node, group }: Pick<Item, 'raw' | 'node' | 'group'>): NewItem {
  // The list below a label is the label's other items, not this one's detail.
  const below = node === group?.node ? [] : outline.lines.slice(node.last + 1, node.end + 1);
  const indent = below.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  const cells = node.table?.cells.filter(
    (cell, index) => cell !== raw && index !== statusColumn(node) && /\p{L}/u.test(cell),
  );
  // Prose right below a heading would run on from the item that the heading becomes.
  const gap = node.type === 'heading' && node.children[0]?.type === 'text' && below[0]?.trim() ? [''] : [];
  return {
    raw,
    details: cells?.map((cell) => `- ${cell}`) ?? [
      ...gap,
      ...below.map((line) => line.slice(indent).replace(/^#/, '\\#')),
    ],
    table: node.table,
  };
}

/** The file's own bullet, with its space. */
export function bulletOf(root: Node): string {
  return descendants(root).find((node) => /^(?:[-*+•]\s|・)/.test(node.marker))?.marker ?? '- ';
}

/** `marker` may be a number, which then counts up. */
export function renderItems(items: readonly NewItem[], marker: string, box = ''): string[] {
  return items.flatMap(({ raw, details }, index) => {
    // An empty item's marker has no space after it.
    const own = marker.replace(/\d+/, (number) => String(Number(number) + index)).replace(/(?<=[-*+•])$/, ' ');
    const indent = own.replace(/\S/g, ' ').padEnd(2);
    return [own + box + raw, ...details.map((line) => line && indent + line)];
  });
}

/** How a list that does not exist yet is written: as in the template, if the file has task lists at all. */
export function renderNewList(progress: Progress, kind: ListKind, items: readonly NewItem[]): string[] {
  const isTemplate = ['done', 'doing', 'next'].every((wanted) =>
    progress.groups.some(({ node }) => node.raw === wordingOf(progress.language)(wanted as ListKind)),
  );
  const usesBoxes = (isTemplate || progress.checked + progress.unchecked > 0) && (kind === 'done' || kind === 'doing');
  return renderItems(items, kind === 'next' ? '1. ' : bulletOf(progress.outline.root), usesBoxes ? boxFor(kind) : '');
}

export function boxFor(kind: ListKind): string {
  return kind === 'done' ? '[x] ' : '[ ] ';
}

/** Next steps go first; everything else goes last. */
export function addToGroup(
  text: string,
  progress: Progress,
  group: Group,
  kind: ListKind,
  items: readonly NewItem[],
): string {
  const { outline } = progress;
  const first = kind === 'next';
  const beside = group.members.at(first ? 0 : -1);
  const at = beside && (first ? beside.first : beside.end + 1);

  if (beside?.table && at !== undefined) {
    return spliceLines(
      text,
      at,
      0,
      items.map((item) => renderRow(beside, item, kind)),
    );
  }
  if (beside?.type === 'item' && beside !== group.node && at !== undefined && (beside.marker.trim() || beside.box)) {
    const marker = beside.marker.replace(/\d+/, (number) => String(Number(number) + (first ? 0 : 1)));
    const added = renderItems(items, marker, beside.box === undefined ? '' : boxFor(kind));
    return spliceLines(first ? renumber(text, group, beside, items.length) : text, at, 0, added);
  }
  const { node } = group;
  if (beside && node.field && (beside === node || (first && !isProperHeading(node)))) {
    // One label a line, as the file has it. A list placed before prose would cut the prose off from its label.
    const lead = node.field.lead.replace(/(?<![\s：])$/, ' ');
    const lines = items.flatMap(({ raw, details }) =>
      restyle(outline, node, lead + [raw, ...details].join(' ').trim()),
    );
    return spliceLines(text, first ? node.first : node.end + 1, 0, lines);
  }
  // Indented lines below a new item would be read as its continuation.
  const indent = node.type === 'item' ? node.marker.length : first ? (beside?.indent ?? 0) : 0;
  const lines = renderNewList(progress, kind, items).map((line) => ' '.repeat(indent) + line);
  const subheading = node.children.find((child) => child.type === 'heading')?.first ?? Infinity;
  const below =
    first && beside
      ? Math.min(beside.first, subheading)
      : (node.children.findLast((child) => child.first < subheading)?.end ?? node.last) + 1;
  return isProperHeading(node) ? insertBlock(text, outline, below, lines) : spliceLines(text, below, 0, lines);
}

function renderRow(model: Node, { raw, table }: NewItem, kind: ListKind): string {
  const [title, status] = [titleColumn(model), statusColumn(model)];
  const own = table && table.header.join('|') === model.table?.header.join('|') ? table.cells : [];
  const cells = (model.table?.cells ?? []).map((_, index) => {
    if (index === title) return raw;
    if (index !== status) return own[index] ?? '–';
    // The status that a row had in another list would put it back there.
    return (kind === 'next' && own[index]) || ' ';
  });
  return `| ${cells.map((cell) => cell.replace(/(?<!\\)\|/g, '\\|')).join(' | ')} |`;
}

/** Whether `item` is nested in `step`, as a box can be in a checklist. */
export function isDetailOf(step: Item, { node }: Item): boolean {
  return step.node !== step.group?.node && node.first > step.node.first && node.first <= step.node.end;
}

/** Like `removeItem`, but what is nested in the step and listed in its own right takes the step's place. */
export function dropStep(text: string, progress: Progress, step: Item): string {
  const { done, doing, next, issues, lessons, outline } = progress;
  const { node } = step;
  if (![...done, ...doing, ...next, ...issues, ...lessons].some((item) => isDetailOf(step, item))) {
    return removeItem(text, progress, step);
  }
  const indent = new RegExp(`^[ \\t]{0,${Math.max(0, (node.children[0]?.indent ?? 0) - node.indent)}}`);
  const below = outline.lines.slice(node.last + 1, node.end + 1).map((line) => line.replace(indent, ''));
  return spliceLines(text, node.first, node.end - node.first + 1, below);
}

export function removeItem(text: string, progress: Progress, { node, group }: Item): string {
  // A label with a list below it must stay, without its value.
  if (node === group?.node && node.field && node.children.length > 0) {
    return spliceLines(
      text,
      node.first,
      node.last - node.first + 1,
      restyle(progress.outline, node, node.field.lead.trimEnd()),
    );
  }
  const { lines } = progress.outline;
  const leavesSpareGap = lines[node.first - 1]?.trim() === '' && !lines[node.end + 1]?.trim();
  const following = group?.members[group.members.indexOf(node) + 1];
  const renumbered =
    group && following && numberOf(following) === numberOf(node) + 1 ? renumber(text, group, following, -1) : text;
  const first = node.first - Number(leavesSpareGap && node.end + 1 === lines.length);
  return spliceLines(renumbered, first, node.end - node.first + (leavesSpareGap ? 2 : 1), []);
}

/** Shifts the numbers of the run of items that starts at `from`. A list numbered 1, 1, 1 is left so. */
function renumber(text: string, { members }: Group, from: Node, shift: number): string {
  const rest = members.slice(members.indexOf(from));
  if (rest[1] && rest[1].first <= from.end + 2 && numberOf(rest[1]) === numberOf(from)) return text;
  const run = new Set(
    rest.filter((node, index) => numberOf(node) === numberOf(from) + index).map((node) => node.first),
  );
  return splitLines(text)
    .map((line, index) => (run.has(index) ? line.replace(/\d+/, (number) => String(Number(number) + shift)) : line))
    .join('');
}

function numberOf(node: Node): number {
  return Number(/\d+/.exec(node.marker)?.[0]);
}

/** Marks an item as done where it stands, if that is how its list shows it: a row with a status, or a line of a checklist. */
export function tickItem(text: string, { outline, done }: Progress, { node, group }: Item): string | undefined {
  const line = outline.lines[node.first] ?? '';
  const column = statusColumn(node);
  if (!node.table || column < 0) {
    return !group && node.box !== undefined
      ? spliceLines(text, node.first, 1, [line.replace(/\[.\]/, '[x]')])
      : undefined;
  }
  const status = doneStatus(
    node,
    column,
    done.map((item) => item.node),
  );
  const cellsOf = (row: string): string[] => row.split(/(?<!\\)\|/);
  const cells = cellsOf(line);
  const at = column + Number(line.trimStart().startsWith('|'));
  // In a table whose columns are lined up, they stay so.
  const width = widthOf(cells[at] ?? '');
  const isAligned = widthOf(cellsOf(outline.lines[node.first - 1] ?? '')[at] ?? '') === width;
  cells[at] = ` ${status} ${' '.repeat(isAligned ? Math.max(0, width - widthOf(status) - 2) : 0)}`;
  return spliceLines(text, node.first, 1, [cells.join('|')]);
}
