// What a tick, a strike, an emoji, a tag or a status cell says about one item.
import { entityOf } from '../../base/text';
import { fieldOf } from '../outline/blocks';
import { makeNode, type Node } from '../outline/node';
import { statusTagOf } from '../status-tag';
import { fieldKindOf, isPlaceholder, sectionKindOf } from '../vocabulary';

export type Mark = 'done' | 'doing' | 'open';

const STATUS_CELLS: [Mark, RegExp][] = [
  ['done', /^[*\s]*(?:[✅✓✔☑🟢]|\[x\]|(?:done|completed?|finished|passing|shipped)\b|已?完成|完了|済)/iu],
  ['doing', /^[*\s]*(?:[🔄🚧🟡🔨]|(?:in[ _-]progress|wip|doing|partial)\b|[进進]行中|作業中|[开開][发發]中)/iu],
  [
    'open',
    /^[*\s]*(?:[⬜☐⭕⏳🔲⚪🔴❌]|\[ \]|(?:todo|to do|pending|planned|not[ _-]started|open|next)\b|未[开開]始|待[办辦开開处處]|未着手)/iu,
  ],
];

const STRUCK = /^[*\s]{0,4}(?:~~|<(?:s|del|strike)>)/;
/** "Done: the schema. Remaining: the old column" */
const WHAT_IS_LEFT =
  /(?:[.;,] |[，；。])\W{0,3}(?:(?:remaining|left|to ?do)\W{0,3}:|待[办辦]|剩[余餘]|[还還][需差])|\bstill (?:pending|open|to do|needs?)\b|^ \w[^:(]* instead\b/i;
const VERSION = /^[!-/^`~<=>]*v?\d+\.[\dx]+[!-~]*$/;
const COUNTER =
  /^[^\p{L}\p{N}]*\d+(?: ?\/ ?\d+)?(?:[^\p{L}\p{N}]*$| ?[%(（]| (?:tests?|features?|items?|tasks?|stories)\b(?: (?:passing|failing|remaining|left))?(?:\W*$| \()| ?[个個项項件](?:功能|任[务務]|[测測][试試])?(?:$| ?[(（]))/iu;

/** "Completed: 39", "Remaining: 12 features" and "next: ^15.1.0" are figures, not items. */
export function isCounter({ field }: Node): boolean {
  return field !== undefined && (COUNTER.test(field.value) || VERSION.test(field.value));
}

/** For a member of a list, whose own words may also say how it stands. */
export function markOf(node: Node): Mark | undefined {
  if (node.table) return signOf(node);
  const tag = statusTagOf(node.raw)?.status;
  // An empty box is a fact, which words such as "Parser: done" do not overrule.
  const mark = signOf(node) ?? (tag === 'unfinished' ? 'open' : tag) ?? markOfDetails(node);
  const isHalfDone = mark === 'done' && node.box === undefined && WHAT_IS_LEFT.test(node.raw.replace(/~~.*~~/, ''));
  return isHalfDone ? undefined : mark;
}

/** What makes a line a task wherever it stands: a box, a strike, an emoji or a status cell. */
export function signOf(node: Node): Mark | undefined {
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

/** A coloured dot or a cross at the start of a sentence gives a severity or a result. */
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

/** A line of a form: a label with nothing after it, or "none". */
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

/** The column that says what a row is about. */
export function titleColumn(node: Node): number {
  const { header = [], cells = [] } = node.table ?? {};
  const status = statusColumn(node);
  const named = header.findIndex(
    (name, index) =>
      index !== status &&
      /task|feature|item|step|action|issue|title|name|description|what|任[务務]|功能|事[项項]|[内內]容|[问問][题題]|タスク/i.test(
        name,
      ) &&
      !/\bid\b|#/i.test(name),
  );
  return named >= 0
    ? named
    : Math.max(
        0,
        cells.findIndex(
          (cell, index) => index !== status && /\p{L}{2}/u.test(cell) && !/^(?:high|medium|low)$/i.test(cell),
        ),
      );
}

/** An item's words, as Markdown. */
export function titleOf(node: Node): string {
  return node.table ? (node.table.cells[titleColumn(node)] ?? '') : node.raw;
}

/** "Phase 2 (done)", "✅ Setup", "Parser — in progress" */
export function markOfHeading({ raw }: Node): Mark | undefined {
  const tag = statusTagOf(raw);
  if (tag?.status === 'unfinished') return 'open';
  const tail = raw.slice(-40);
  if (
    tag?.isBare ||
    isStruck(raw) ||
    (raw.slice(0, 4) + tail.slice(-4)).includes('✅') ||
    /(?:[-–—(（:] ?(?:complete|完成)|(?<![%\d]|not|yet|be|to|mostly|partially|almost|nearly) completed?)[)）:*]{0,4}$/i.test(
      tail,
    )
  ) {
    return 'done';
  }
  return /[-–—(（:] ?(?:in progress|wip|[进進]行中)[)）:*]{0,4}$/i.test(tail) ? 'doing' : undefined;
}

/**
 * A leading ✅ or a closing "(done)" would move an item to another list, a closing colon would make it an empty label,
 * and "TBD - …" a placeholder. As entities they look the same, and mean nothing.
 */
export function withoutOtherMark(given: string, list: string): string {
  const isStep = sectionKindOf(fieldOf(given)?.label ?? '', true) === 'next';
  const raw = withoutOtherTags(isStep ? unlabelled(given) : given, list);
  const node = makeNode('item', 0, 0, raw, { field: fieldOf(raw) });
  const mark = markOf(node);
  const filled = isUnfilled(node) ? raw.replace(/[:：]/g, entityOf) : raw;
  const isMisread = isPlaceholder(raw) || (mark !== undefined && mark !== list && (mark !== 'open' || list === 'done'));
  return isMisread ? filled.replace(/\\?([^*_\s\\])/u, (_, char: string) => entityOf(char)) : filled;
}

function withoutOtherTags(raw: string, list: string): string {
  const tag = statusTagOf(raw);
  if (!tag || (tag.status === 'done') === (list === 'done')) return raw;
  const { index } = tag;
  return withoutOtherTags(raw.slice(0, index) + entityOf(raw.charAt(index)) + raw.slice(index + 1), list);
}

/** Under "Completed" or "Goal", a line that begins "Next:" would be read as a next step. */
export function unlabelled(raw: string): string {
  const { label = '', lead = '' } = fieldOf(raw) ?? {};
  const kind = sectionKindOf(label, true);
  if (kind === undefined || ['other', 'rules', 'state', 'goal', 'done'].includes(kind)) return raw;
  const escaped = raw.slice(0, lead.length).replace(/[:：]/g, (colon) => (colon === ':' ? '\\:' : entityOf(colon)));
  return escaped + raw.slice(lead.length);
}
