// Adds, removes and ticks single items, in the style of their list or table.
import { splitLines, widthOf } from '../../base/text';
import { descendants, isProperHeading, splitAtBars, type Node } from '../outline/node';
import { insertBlock, restyle, rewriteNode, spliceLines } from '../outline/splice';
import { wordingOf } from '../wording';
import { markOfStatus, statusColumn, titleColumn } from './marks';
import type { Group, Item, ListKind, Progress } from './read';

/** An item to be written: one line of Markdown, and the lines of detail below it without their indentation. */
export interface NewItem {
  raw: string;
  details: string[];
  /** The item's original table row, for a move within the table. */
  table?: Node['table'];
}

/** Copies an item and its detail, to be written elsewhere. */
export function copyOf({ outline }: Progress, { raw, node, group }: Pick<Item, 'raw' | 'node' | 'group'>): NewItem {
  // The list below a label contains sibling items, not this item's detail.
  const below = node === group?.node ? [] : outline.lines.slice(node.last + 1, node.end + 1);
  const indent = below.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  const cells = node.table?.cells.filter(
    (cell, index) => cell !== raw && index !== statusColumn(node) && /\p{L}/u.test(cell),
  );
  // The heading becomes a list item, so the prose below it needs a blank line to stay separate.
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

/** The bullet that the file uses, with its space. */
export function bulletOf(root: Node): string {
  return descendants(root).find((node) => /^(?:[-*+•]\s|・)/.test(node.marker))?.marker ?? '- ';
}

/** A numeric `marker` is incremented for each item. */
export function renderItems(items: readonly NewItem[], marker: string, box = ''): string[] {
  return items.flatMap(({ raw, details }, index) => {
    // An empty item's marker has no space after it.
    const own = marker.replace(/\d+/, (number) => String(Number(number) + index)).replace(/(?<=[-*+•])$/, ' ');
    const indent = own.replace(/\S/g, ' ').padEnd(2);
    return [own + box + raw, ...details.map((line) => line && indent + line)];
  });
}

/** Renders a new list. It gets checkboxes if the file follows the template or already has some. */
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
    const rows = items.map((item) => renderRow(beside, item, kind));
    return spliceLines(text, at, 0, rows);
  }
  if (beside?.type === 'item' && beside !== group.node && at !== undefined && (beside.marker.trim() || beside.box)) {
    const marker = beside.marker.replace(/\d+/, (number) => String(Number(number) + (first ? 0 : 1)));
    const added = renderItems(items, marker, beside.box === undefined ? '' : boxFor(kind));
    return spliceLines(first ? renumber(text, group, beside, items.length) : text, at, 0, added);
  }
  const { node } = group;
  if (beside && node.field && (beside === node || (first && !isProperHeading(node)))) {
    // Repeat the label on each line, as the file does. A list here would separate the prose from its label.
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
    // Clear the status, or the row would be read as part of its old list.
    return (kind === 'next' && own[index]) || ' ';
  });
  return `| ${cells.map((cell) => cell.replace(/(?<!\\)\|/g, '\\|')).join(' | ')} |`;
}

/** Whether `item` is nested in `step`, as in a nested checklist. */
export function isDetailOf(step: Item, { node }: Item): boolean {
  return step.node !== step.group?.node && node.first > step.node.first && node.first <= step.node.end;
}

/** Like `removeItem`, but nested lines that are items themselves are kept and outdented. */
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
  // Keep a label that has a list below it, and remove only its value.
  if (node === group?.node && node.field && node.children.length > 0) {
    return rewriteNode(text, progress.outline, node, node.field.lead.trimEnd());
  }
  const { lines } = progress.outline;
  const leavesSpareGap = lines[node.first - 1]?.trim() === '' && !lines[node.end + 1]?.trim();
  const following = group?.members[group.members.indexOf(node) + 1];
  const renumbered =
    group && following && numberOf(following) === numberOf(node) + 1 ? renumber(text, group, following, -1) : text;
  const first = node.first - Number(leavesSpareGap && node.end + 1 === lines.length);
  return spliceLines(renumbered, first, node.end - node.first + (leavesSpareGap ? 2 : 1), []);
}

/** Shifts the numbers of the consecutive items that start at `from`. A list numbered 1, 1, 1 is unchanged. */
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

/** Marks a checklist line, or a row with a status column, as done in place. Undefined for other items. */
export function tickItem(text: string, { outline, done }: Progress, { node, group }: Item): string | undefined {
  const line = outline.lines[node.first] ?? '';
  const column = statusColumn(node);
  if (!node.table || column < 0) {
    return !group && node.box !== undefined
      ? spliceLines(text, node.first, 1, [line.replace(/\[.\]/, '[x]')])
      : undefined;
  }
  const finished = done.map((item) => item.node);
  const status = doneStatus(node, column, finished);
  const cells = splitAtBars(line);
  const at = column + Number(line.trimStart().startsWith('|'));
  // Keep the columns of an aligned table aligned.
  const width = widthOf(cells[at] ?? '');
  const isAligned = widthOf(splitAtBars(outline.lines[node.first - 1] ?? '')[at] ?? '') === width;
  cells[at] = ` ${status} ${' '.repeat(isAligned ? Math.max(0, width - widthOf(status) - 2) : 0)}`;
  return spliceLines(text, node.first, 1, [cells.join('|')]);
}

/** The symbol and word that start a status cell, with their emphasis. The rest is specific to the row. */
const STATUS_PREFIX =
  /^(\**)((?:\p{Extended_Pictographic}|[✓☐])\uFE0F?|\[[x ]\])?(\**)( ?)(\**)((?:done|completed?|finished|passing|shipped)\b|已?完成|完了(?:済み?)?|済み?)?/iu;

/** The most common status of finished rows in such a table, else "done" in the style of the row's status. */
function doneStatus(row: Node, column: number, finished: readonly Node[]): string {
  const header = row.table?.header;
  const plainIn = (rows: readonly Node[]): string[] =>
    rows
      .map(({ table }) => table?.cells[column] ?? '')
      .filter((cell) => markOfStatus(cell) === 'done')
      .map(plainOf);
  const own = plainIn(finished.filter(({ table }) => table?.header === header));
  const words = own.length > 0 ? own : plainIn(finished.filter(({ table }) => table?.header.join() === header?.join()));
  const uses = (word: string): number => words.filter((other) => other === word).length;
  return [...new Set(words)].sort((a, b) => uses(b) - uses(a))[0] ?? doneInStyleOf(row.table?.cells[column] ?? '');
}

function plainOf(cell: string): string {
  const [, outer = '', sign = '', closed = '', space = '', inner = '', word] = STATUS_PREFIX.exec(cell) ?? [];
  if (word === undefined) return outer + sign + outer;
  // Close the emphasis, unless it was already closed after the symbol.
  const open = outer && closed ? inner : outer + closed + inner;
  return outer + sign + closed + space + inner + word + open;
}

function doneInStyleOf(status: string): string {
  const [lead = '', outer = '', sign = '', , space = '', inner = ''] = STATUS_PREFIX.exec(status) ?? [];
  const rest = status.slice(lead.length);
  const tick = sign && (sign.startsWith('[') ? '[x]' : '✅');
  if (markOfStatus(rest) === undefined) return tick || '✅';
  const latin = /^[A-Z]{2}/.test(rest) ? 'DONE' : /^[a-z]/.test(rest) ? 'done' : 'Done';
  const word = /^[a-z]/i.test(rest) ? latin : /^(?:未着手|作業中)/.test(rest) ? '完了' : '已完成';
  return outer + tick + space + inner + word + inner + outer;
}
