// Reads an item's status from its checkbox, strikethrough, emoji, tag or status cell.
import { entityOf } from '../../base/text';
import { fieldOf } from '../outline/blocks';
import { makeNode, type Node } from '../outline/node';
import { fieldKindOf, isPlaceholder, sectionKindOf, statusTagOf } from '../vocabulary';

export type Mark = 'done' | 'doing' | 'open';

const STATUS_CELLS: [Mark, RegExp][] = [
  ['done', /^[*\s]*(?:[✅✓✔☑🟢]|\[x\]|(?:done|completed?|finished|passing|shipped)\b|已?完成|完了|済)/iu],
  ['doing', /^[*\s]*(?:[🔄🚧🟡🔨]|(?:in[ _-]progress|wip|doing|partial)\b|[进進]行中|作業中|[开開][发發]中)/iu],
  [
    'open',
    /^[*\s]*(?:[⬜☐⭕⏳🔲⚪🔴❌]|\[ \]|(?:todo|to do|pending|planned|not[ _-]started|open|next)\b|未[开開]始|待[办辦开開处處]|未着手)/iu,
  ],
];

const TITLE_HEADER =
  /task|feature|item|step|action|issue|title|name|description|what|任[务務]|功能|事[项項]|[内內]容|[问問][题題]|タスク/i;
const DONE_SUFFIX =
  /(?:[-–—(（:] ?(?:complete|完成)|(?<![%\d]|not|yet|be|to|mostly|partially|almost|nearly) completed?)[)）:*]{0,4}$/i;
const STRUCK = /^[*\s]{0,4}(?:~~|<(?:s|del|strike)>)/;
/** "Done: the schema. Remaining: the old column" */
const WHAT_IS_LEFT =
  /(?:[.;,] |[，；。])\W{0,3}(?:(?:remaining|left|to ?do)\W{0,3}:|待[办辦]|剩[余餘]|[还還][需差])|\bstill (?:pending|open|to do|needs?)\b|^ \w[^:(]* instead\b/i;
const VERSION = /^[!-/^`~<=>]*v?\d+\.[\dx]+[!-~]*$/;
const COUNTER =
  /^[^\p{L}\p{N}]*\d+(?: ?\/ ?\d+)?(?:[^\p{L}\p{N}]*$| ?[%(（]| (?:tests?|features?|items?|tasks?|stories)\b(?: (?:passing|failing|remaining|left))?(?:\W*$| \()| ?[个個项項件](?:功能|任[务務]|[测測][试試])?(?:$| ?[(（]))/iu;

/** "Completed: 39", "Remaining: 12 features" and "next: ^15.1.0" are numbers, not items. */
export function isCounter({ field }: Node): boolean {
  return field !== undefined && (COUNTER.test(field.value) || VERSION.test(field.value));
}

/** The status of a list member, including a tag in its text such as "(done)". */
export function markOf(node: Node): Mark | undefined {
  if (node.table) return explicitMarkOf(node);
  const tag = statusTagOf(node.raw)?.status;
  // An empty checkbox overrides text such as "Parser: done".
  const mark = explicitMarkOf(node) ?? (tag === 'unfinished' ? 'open' : tag) ?? markOfDetails(node);
  const isHalfDone = mark === 'done' && node.box === undefined && WHAT_IS_LEFT.test(node.raw.replace(/~~.*~~/, ''));
  return isHalfDone ? undefined : mark;
}

/** A mark that makes a line a task in any section: a checkbox, strikethrough, emoji or status cell. */
export function explicitMarkOf(node: Node): Mark | undefined {
  if (isStruck(titleOf(node))) return 'done';
  if (node.table) return markOfStatus(node.table.cells[statusColumn(node)] ?? '');
  const mark = node.box === undefined ? markOfEmoji(node.raw) : markOfBox(node.box);
  return mark === 'done' && statusTagOf(node.raw)?.status === 'unfinished' ? 'open' : mark;
}

export function isStruck(raw: string): boolean {
  return STRUCK.test(raw);
}

function markOfBox(box: string): Mark {
  return box === ' ' ? 'open' : /x/i.test(box) ? 'done' : 'doing';
}

/** Ignores a coloured dot or a cross, which gives a severity or a result at the start of a sentence. */
function markOfEmoji(raw: string): Mark | undefined {
  const emoji = /^[*\s]{0,4}([^\p{L}\p{N}\0-\x7f🔴❌🟡🟢])/u.exec(raw)?.[1];
  return emoji === undefined ? undefined : markOfStatus(emoji);
}

/** A "Status: resolved" right below the item. */
function markOfDetails({ children }: Node): Mark | undefined {
  const status = children.find(({ field }) => field && fieldKindOf(field.label, true) === 'status')?.field?.value;
  return status !== undefined && markOfStatus(status) === 'done' ? 'done' : undefined;
}

export function markOfStatus(status: string): Mark | undefined {
  const tag = statusTagOf(status)?.status;
  if (tag === 'unfinished') return 'open';
  return STATUS_CELLS.find(([, pattern]) => pattern.test(status))?.[0] ?? tag;
}

/** An unfilled form line: a label followed by nothing or by "none". */
export function isUnfilled({ field, children }: Node): boolean {
  return field !== undefined && children.length === 0 && /^(?:|none\.?|[无無]|なし)$/i.test(field.value);
}

export function statusColumn({ table }: Node): number {
  const named =
    table?.header.findIndex((name) =>
      /^\W*(?:status|state|done|progress|[状狀][态態況]|[进進]度|ステータス)/i.test(name),
    ) ?? -1;
  return named >= 0
    ? named
    : (table?.cells.findIndex((cell) => /^[✅⬜🔄⏳🟢⭕🚧]/u.test(cell) && cell.length < 16) ?? -1);
}

/** The column that contains a row's title. */
export function titleColumn(node: Node): number {
  const { header = [], cells = [] } = node.table ?? {};
  const status = statusColumn(node);
  const named = header.findIndex(
    (name, index) => index !== status && TITLE_HEADER.test(name) && !/\bid\b|#/i.test(name),
  );
  if (named >= 0) return named;
  const isText = (cell: string): boolean => /\p{L}{2}/u.test(cell) && !/^(?:high|medium|low)$/i.test(cell);
  const firstText = cells.findIndex((cell, index) => index !== status && isText(cell));
  return Math.max(0, firstText);
}

/** An item's text, as Markdown. */
export function titleOf(node: Node): string {
  return node.table ? (node.table.cells[titleColumn(node)] ?? '') : node.raw;
}

/** "Phase 2 (done)", "✅ Setup", "Parser — in progress" */
export function markOfHeading({ raw }: Node): Mark | undefined {
  const tag = statusTagOf(raw);
  if (tag?.status === 'unfinished') return 'open';
  const tail = raw.slice(-40);
  const isTicked = (raw.slice(0, 4) + tail.slice(-4)).includes('✅');
  if (tag?.isBare || isStruck(raw) || isTicked || DONE_SUFFIX.test(tail)) return 'done';
  return /[-–—(（:] ?(?:in progress|wip|[进進]行中)[)）:*]{0,4}$/i.test(tail) ? 'doing' : undefined;
}

/**
 * Escapes text that would be misread: a leading ✅ or trailing "(done)" moves an item to another list, a trailing colon
 * makes it a label, and "TBD - …" is a placeholder. HTML entities render the same but are not matched.
 */
export function escapeMarks(given: string, list: string): string {
  const isStep = sectionKindOf(fieldOf(given)?.label ?? '', true) === 'next';
  const raw = escapeTags(isStep ? escapeLabel(given) : given, list);
  const node = makeNode('item', 0, 0, raw, { field: fieldOf(raw) });
  const mark = markOf(node);
  const filled = isUnfilled(node) ? raw.replace(/[:：]/g, entityOf) : raw;
  const isMisread = isPlaceholder(raw) || (mark !== undefined && mark !== list && (mark !== 'open' || list === 'done'));
  return isMisread ? filled.replace(/\\?([^*_\s\\])/u, (_, char: string) => entityOf(char)) : filled;
}

function escapeTags(raw: string, list: string): string {
  const tag = statusTagOf(raw);
  if (!tag || (tag.status === 'done') === (list === 'done')) return raw;
  const { index } = tag;
  return escapeTags(raw.slice(0, index) + entityOf(raw.charAt(index)) + raw.slice(index + 1), list);
}

/** Escapes a leading label. Otherwise "Next: …" under "Completed" or "Goal" would be read as a next step. */
export function escapeLabel(raw: string): string {
  const { label = '', lead = '' } = fieldOf(raw) ?? {};
  const kind = sectionKindOf(label, true);
  if (kind === undefined || ['other', 'rules', 'state', 'goal', 'done'].includes(kind)) return raw;
  const escaped = raw.slice(0, lead.length).replace(/[:：]/g, (colon) => (colon === ':' ? '\\:' : entityOf(colon)));
  return escaped + raw.slice(lead.length);
}
