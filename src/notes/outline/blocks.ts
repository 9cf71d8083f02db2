// Cuts notes into blocks. A Markdown parser cannot do this: half of the headings in real notes are not Markdown's, and
// one unclosed fence would hide the rest of a file.
import { findSessionNumber, leadingDate } from '../dates';
import { sectionKindOf } from '../vocabulary';
import { LOOSE, LOOSE_ENTRY, makeNode, PLAIN_ENTRY, type Node } from './node';

/** A longer line is no heading, rule or label, which keeps the patterns for those cheap. */
const SHORT = 300;
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,}(?=[^~]*$))\s*(\S*)/;
const ATX = /^ {0,3}(#{1,6})(?:\s+|(?<=##)(?=[^\0-\x7f]))(\S.*)$/s;
const RULE = /^(?:# ?)?[╔╚╠┌└├╭╰+]?(?:[-=_*#~─═━] ?){3,}[╗╝╣┐┘┤╮╯+]?$/;
const FRAMED = /^[-=─═━]{2,}\s*([^-=─═━\s|].*?)\s*[-=─═━]{2,}$/;
const ITEM =
  /^(\s*(?:[-*+•·●▪](?:\s+|$)|\d{1,4}[.)]\s+|\d{1,4}(?:[、．）]|\.(?=[^\0-\x7f]))\s*|・\s*|(?=\[[ xX]\]\s|[✅✓✔☑☐⬜❌⏳🔄🚧])))(?:\[([ xX~/-])\](?:\s+|$))?/u;
const TABLE_RULE = /^\|?(?: *:?-+:? *\|)+(?: *:?-+:? *)?$/;
const FIELD =
  /^((?:[^\p{L}\p{N}*_`[\s]{1,4} )?(\*\*|__)?((?:[^:：`*\\[]|\*(?!\*)){1,60}?)(?:\2[:：]|[:：]\2(?!\/\/))\s*)(.*)$/su;

interface Scan {
  lines: readonly string[];
  plain: boolean;
  /** The lines that could open or close a fence, and how many of them have been passed. */
  fences: number[];
  passed: number;
  lastCommentEnd: number;
}

/** `plain` is for `.txt` files, in which `#` may start a comment. */
export function scanBlocks(lines: readonly string[], plain: boolean): Node[] {
  const fences = lines.flatMap((line, index) => (FENCE.test(line) ? [index] : []));
  const scan: Scan = {
    lines,
    plain,
    fences,
    passed: 0,
    lastCommentEnd: lines.findLastIndex((line) => line.includes('-->')),
  };
  const blocks: Node[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (!line.trim()) continue;
    const previous = blocks.at(-1)?.last === index - 1 ? blocks.at(-1) : undefined;
    const block =
      hidden(scan, index) ??
      heading(scan, index, previous) ??
      row(scan, index, previous) ??
      item(line, index) ??
      prose(scan, index, previous);
    if (block) {
      blocks.push(block);
      index = block.last;
    } else if (previous) {
      // Chinese and Japanese wrap without a space.
      previous.raw +=
        (/^[一-鿿ぁ-ヶ]/.test(line.trim()) && /[^\0-\x7f]/.test((lines[index - 1] ?? '').trimEnd().slice(-1))
          ? ''
          : ' ') + line.trim();
      previous.last = previous.end = index;
    }
  }
  for (const block of blocks) {
    if (block.type !== 'row') block.field = fieldOf(block.raw);
  }
  promoteEntries(blocks, lines);
  return blocks;
}

/** Where "Session 1" comes before any underlined or framed section, such sections are parts of the sessions. */
function promoteEntries(blocks: Node[], lines: readonly string[]): void {
  const sections = blocks.filter(({ rank, raw }) => rank > 1 && rank <= LOOSE_ENTRY && sectionKindOf(raw) !== 'goal');
  if (sections[0]?.rank !== LOOSE_ENTRY || sections.some(({ first }) => lines[first]?.startsWith('##'))) return;
  for (const section of sections) if (section.rank === LOOSE_ENTRY) section.rank = PLAIN_ENTRY;
}

export function fieldOf(raw: string): Node['field'] {
  const [, lead, , label] = FIELD.exec(raw.slice(0, SHORT)) ?? [];
  // A colon between digits belongs to a time.
  if (lead === undefined || label === undefined || (/\d:$/.test(lead) && /^\d/.test(raw.slice(lead.length)))) {
    return undefined;
  }
  // One in brackets belongs to the aside.
  if (/[(（][^)）]*$/.test(label)) return undefined;
  return { label: label.trim(), lead, value: raw.slice(lead.length) };
}

/** Code, comments and front matter. One that is never closed hides only its own first line. */
function hidden(scan: Scan, index: number): Node | undefined {
  const { lines } = scan;
  const line = lines[index] ?? '';
  const upTo = (last: number): Node => makeNode('code', index, Math.max(index, last), '', { indent: indentOf(line) });
  if (index === 0 && line.trim() === '---' && /^[a-z_-]+:/.test(lines[1] ?? '')) {
    return upTo(lines.findIndex((other, at) => at > 0 && other.trim() === '---'));
  }
  if (line.trimStart().startsWith('<!--')) {
    let last = index;
    while (last <= scan.lastCommentEnd && !lines[last]?.includes('-->')) last++;
    return upTo(last > scan.lastCommentEnd ? index : last);
  }
  if (/^\s*<\/?(?:details|summary|div|p|br|a)\b[^<]{0,200}(?:<\/\w+>)?\s*$/.test(line.slice(0, SHORT))) {
    return upTo(index);
  }
  return FENCE.test(line) ? upTo(closingFence(scan, index)) : undefined;
}

function closingFence(scan: Scan, index: number): number {
  const [, mark = '', language = ''] = FENCE.exec(scan.lines[index] ?? '') ?? [];
  while ((scan.fences[scan.passed] ?? Infinity) <= index) scan.passed++;
  for (const at of scan.fences.slice(scan.passed, scan.passed + 50)) {
    const [, other = '', otherLanguage] = FENCE.exec(scan.lines[at] ?? '') ?? [];
    if (!other.startsWith(mark)) continue;
    if (!otherLanguage) return at;
    // Another block opens, so this one was left open, unless it is an example of Markdown.
    if (!/^(?:md|markdown)$/.test(language)) break;
  }
  return index;
}

function heading(scan: Scan, index: number, previous: Node | undefined): Node | undefined {
  const line = scan.lines[index] ?? '';
  const text = line.trim();
  if (isRule(text)) return banner(scan, index) ?? makeNode('rule', index, index);
  const [, hashes, title] = ATX.exec(line) ?? [];
  if (hashes && title) {
    const isComment =
      scan.plain &&
      hashes === '#' &&
      !namesSomething(title) &&
      (/[.。]$/.test(text) || [index - 1, index + 1].some((at) => /^#(?!#)/.test(scan.lines[at] ?? '')));
    return isComment
      ? makeNode('code', index, index)
      : makeNode('heading', index, index, title.trim().replace(/ #{1,6}$/, ''), { rank: hashes.length });
  }
  if (text.length > SHORT) return undefined;
  const framed = FRAMED.exec(text)?.[1];
  if (framed) {
    return makeNode('heading', index, index, framed, { rank: sectionKindOf(framed) && text.startsWith('-') ? 3 : 2 });
  }
  const underline = (scan.lines[index + 1] ?? '').trim();
  const canBeTitle =
    !previous &&
    text.length <= 80 &&
    !/[.。|]$/.test(text) &&
    !ITEM.test(line) &&
    (underline.length > 3 || !fieldOf(text)?.value);
  return canBeTitle && /^(?:={3,}|-{3,}|[─═━]{3,})$/.test(underline)
    ? makeNode('heading', index, index + 1, text, { rank: /^[=═]/.test(underline) ? 1 : 2 })
    : undefined;
}

/** A title between two rules, or in a box. */
function banner({ lines }: Scan, index: number): Node | undefined {
  const top = (lines[index] ?? '').trim();
  const isBox = /^[╔┌╭+]/.test(top);
  const close = [2, 3, 4].find((step) => isRule((lines[index + step] ?? '').trim()));
  if (close === undefined || top.length <= 3) return undefined;
  const inside = lines.slice(index + 1, index + close);
  const titles = inside
    .map((line) =>
      line
        .slice(0, SHORT)
        .replace(/^[\s║│|#]+/, '')
        .trimEnd()
        .replace(/[║│|]$/, '')
        .trimEnd(),
    )
    .filter(Boolean);
  const [title] = titles;
  if (
    !title ||
    (!isBox && (titles.length !== inside.length || close > 3 || inside.some((line) => /^\s*(?:[-*] |##)/.test(line))))
  ) {
    return undefined;
  }
  const rank = isBox ? 1 : /[-─]/.test(top) && !isEntryTitle(title) ? 3 : 2;
  return makeNode('heading', index, index + close, title, { rank, subtitle: titles.slice(1).join(' ') });
}

function row({ lines }: Scan, index: number, previous: Node | undefined): Node | undefined {
  const text = (lines[index] ?? '').trim();
  if (!text.includes('|')) return undefined;
  const cells = text
    .replace(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim());
  const below = (lines[index + 1] ?? '').trim();
  // The header is no row of data, but the rows below it read their columns from it.
  if (below.length < 4 * SHORT && below.includes('-') && TABLE_RULE.test(below)) {
    return makeNode('code', index, index + 1, '', { table: { cells, header: cells } });
  }
  const isRow = text.startsWith('|') || (previous?.table !== undefined && !ITEM.test(text));
  return isRow
    ? makeNode('row', index, index, cells.join(' · '), { table: { cells, header: previous?.table?.header ?? [] } })
    : undefined;
}

function item(line: string, index: number): Node | undefined {
  const match = ITEM.exec(line);
  if (!match) return undefined;
  const [whole, marker = '', box] = match;
  const raw = line.slice(whole.length).trim();
  // With no list marker, "✅ Completed:" is a heading that wears an emoji.
  if (!whole.trim() && raw.length < 60 && (/[:：]\**$/.test(raw) || sectionKindOf(raw, true))) return undefined;
  return makeNode('item', index, index, raw, { indent: indentOf(line), marker, box });
}

/** Undefined for a line that continues the block above it. */
function prose({ lines }: Scan, index: number, previous: Node | undefined): Node | undefined {
  const line = lines[index] ?? '';
  const text = line.trim().replace(/^(?:> ?)+/, '');
  const indent = indentOf(line);
  const canContinue = previous?.type === 'item' || previous?.type === 'text';
  const field = fieldOf(text);
  if (canContinue && indent > previous.indent && !(field?.value && sectionKindOf(field.label, true))) return undefined;
  const rank = indent < 2 && text.length <= 100 ? looseRank(text, !canContinue, lines[index + 1] ?? '') : undefined;
  if (rank) return makeNode('heading', index, index, text, { rank });
  // A wrapped line follows a full one.
  const isWrapped =
    previous?.type === 'text' &&
    Buffer.byteLength(lines[index - 1] ?? '') >= 60 &&
    !leadingDate(text) &&
    !(field && field.label.split(' ').length <= 4);
  return isWrapped ? undefined : makeNode('text', index, index, text, { indent });
}

function looseRank(text: string, standsApart: boolean, below: string): number | undefined {
  const date = leadingDate(text);
  const isDateAlone = date !== undefined && !/[\p{L}\p{N}]/u.test(text.slice(date.index + date.length));
  if (isDateAlone || (standsApart && !/[.。]$/.test(text) && findSessionNumber(text)?.leading)) return LOOSE_ENTRY;
  if (date) return undefined;
  if (/^【[^】]{1,20}】$/.test(text)) return LOOSE;
  if (
    /^[^\p{L}\p{N}*]{0,4}\*\*[^*]+\*\*(?: ?\([^)]*\))?[:：]?$/u.test(text) ||
    (/[:：]$/.test(text) && text.length <= 60)
  ) {
    return LOOSE;
  }
  if (/[:：.。,，;!?]/.test(text) || text.length > 50) return undefined;
  if (sectionKindOf(text, true) && (standsApart || ITEM.test(below))) return LOOSE;
  return standsApart &&
    (/^[^\p{Ll}\p{Lo}]*\p{Lu}{4}[^\p{Ll}\p{Lo}]*$/u.test(text) || (ITEM.test(below) && text.split(' ').length <= 5))
    ? LOOSE
    : undefined;
}

function isEntryTitle(title: string): boolean {
  return sectionKindOf(title) === undefined && (leadingDate(title) ?? findSessionNumber(title)) !== undefined;
}

function namesSomething(title: string): boolean {
  return (
    (sectionKindOf(title, true) !== undefined && !fieldOf(title)?.value) ||
    leadingDate(title) !== undefined ||
    findSessionNumber(title)?.leading === true
  );
}

function isRule(text: string): boolean {
  return text.length <= SHORT && RULE.test(text);
}

function indentOf(line: string): number {
  return line
    .slice(0, line.length - line.trimStart().length)
    .replaceAll('\t', '    ')
    .replaceAll('\u3000', '  ').length;
}
