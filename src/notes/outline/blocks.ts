// Splits notes into blocks by layout alone. A Markdown parser cannot do this: half of the headings in real notes are
// not Markdown headings, and one unclosed fence would hide the rest of a file.
import { leadingDate } from '../dates';
import { LOOSE, LOOSE_ENTRY, makeNode, splitAtBars, type Node } from './node';

/** A longer line is never a heading, rule or label. The limit keeps their patterns cheap. */
const SHORT = 300;
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,}(?=[^~]*$))\s*(\S*)/;
const ATX = /^ {0,3}(#{1,6})(?:\s+|(?<=##)(?=[^\0-\x7f]))(\S.*)$/s;
const RULE = /^(?:# ?)?[╔╚╠┌└├╭╰+]?(?:[-=_*#~─═━] ?){3,}[╗╝╣┐┘┤╮╯+]?$/;
const FRAMED = /^[-=─═━]{2,}\s*([^-=─═━\s|].*?)\s*[-=─═━]{2,}$/;
const ITEM =
  /^((?:(?:> ?)+(?=\s*[-*+\d]))?\s*(?:[-*+•·●▪](?:\s+|$)|\d{1,4}[.)]\s+|\d{1,4}(?:[、．）]|\.(?=[^\0-\x7f]))\s*|・\s*|(?=\[[ xX]\]\s|[✅✓✔☑☐⬜❌⏳🔄🚧])))(?:\[([ xX~/-])\](?:\s+|$))?/u;
const TABLE_RULE = /^\|?(?: *:?-+:? *\|)+(?: *:?-+:? *)?$/;
const FIELD =
  /^((?:[^\p{L}\p{N}*_`[\s]{1,4} )?(\*\*|__)?((?:[^:：`*\\[]|\*(?!\*)){1,60}?)(?:\2[:：]|[:：]\2(?!\/\/))\s*)/u;
const BOLD_FIELD = /^([^\w*`\s]{1,4} )?\*\*([^:：`*\\[(（]{1,60})(: |：)([^*]+)\*\*/;
const COLON = /^[^:：]{1,140}[:：]/;

/** A cheap pre-check: only lines that start like this can be code, a rule or a marked heading. */
const MARKUP = /^(?:[<`~#=_─═━╔╚╠┌└├╭╰]|[-*+] ?[-=_*#~─═━] ?[-=_*#~─═━]|--)/;
const UNDERLINE = /^\s*(?:={3,}|-{3,}|[─═━]{3,})\s*$/;

interface Scan {
  lines: readonly string[];
  plain: boolean;
  /** The indexes of all fence lines, found on first use. `passed` counts those already scanned. */
  fences?: number[];
  passed: number;
  lastCommentEnd?: number;
}

/** `plain` is for `.txt` files, in which `#` may start a comment. */
export function scanBlocks(lines: readonly string[], plain: boolean): Node[] {
  const scan: Scan = { lines, plain, fences: undefined, passed: 0, lastCommentEnd: undefined };
  const blocks: Node[] = [];
  let previous: Node | undefined;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const text = line === '>' || line === '> ' ? '' : line.trim();
    const block =
      text &&
      ((MARKUP.test(text) ? (hiddenBlock(scan, index, text) ?? markedBlock(scan, index, text)) : undefined) ??
        (previous ? undefined : underlined(lines, index, text)) ??
        row(lines, index, text, previous) ??
        item(line, index) ??
        prose(lines, index, previous));
    if (block) {
      blocks.push(block);
      index = block.last;
      previous = block;
    } else if (text && previous) continueBlock(previous, lines, index);
    else previous = undefined;
  }
  for (const block of blocks) if (block.type !== 'row') block.field = fieldOf(block.raw);
  return blocks;
}

/** Scans lines `first` to `last` of one item or paragraph again, ignoring the lines above them. */
export function rescan(lines: readonly string[], first: number, last: number): Node[] {
  const blocks: Node[] = [];
  for (let index = first; index <= last; index++) {
    const previous = blocks.at(-1);
    const block = item(lines[index] ?? '', index) ?? prose(lines, index, previous);
    if (block) blocks.push(block);
    else if (previous) continueBlock(previous, lines, index);
  }
  for (const block of blocks) block.field = fieldOf(block.raw);
  return blocks;
}

function continueBlock(block: Node, lines: readonly string[], index: number): void {
  const line = lines[index] ?? '';
  const text = line.startsWith('>') ? unquoted(line) : line.trim();
  // Chinese and Japanese wrap without a space.
  const isUnspaced = /^[一-鿿ぁ-ヶ]/.test(text) && /[^\0-\x7f]/.test((lines[index - 1] ?? '').trimEnd().slice(-1));
  block.raw += isUnspaced ? text : ` ${text}`;
  block.last = block.end = index;
}

export function fieldOf(raw: string): Node['field'] {
  if (!COLON.test(raw)) return undefined;
  const match = FIELD.exec(raw.slice(0, SHORT));
  if (!match) return boldFieldOf(raw);
  const lead = match[1];
  const label = match[3];
  // A colon between digits belongs to a time.
  if (lead === undefined || label === undefined || (/\d:$/.test(lead) && /^\d/.test(raw.slice(lead.length)))) {
    return undefined;
  }
  // A colon inside parentheses does not end a label.
  if (/[(（][^)）]*$/.test(label)) return undefined;
  return { label: label.trim(), lead, value: raw.slice(lead.length) };
}

/** `**Label: value**` is read as `**Label:** value`. */
function boldFieldOf(raw: string): Node['field'] {
  const match = BOLD_FIELD.exec(raw);
  if (!match) return undefined;
  const [whole, sign = '', label = '', colon = '', value = ''] = match;
  return { label, lead: `${sign}**${label}${colon.trim()}** `, value: value + raw.slice(whole.length) };
}

/** A code block, comment or front matter. If it is never closed, only its first line is hidden. */
function hiddenBlock(scan: Scan, index: number, text: string): Node | undefined {
  const { lines } = scan;
  const upTo = (last: number): Node =>
    makeNode('code', index, Math.max(index, last), '', { indent: indentOf(lines[index] ?? '') });
  if (index === 0 && text === '---' && /^[a-z_-]+:/.test(lines[1] ?? '')) {
    return upTo(lines.findIndex((other, at) => at > 0 && other.trim() === '---'));
  }
  if (text.startsWith('<!--')) {
    const end = (scan.lastCommentEnd ??= lines.findLastIndex((line) => line.includes('-->')));
    let last = index;
    while (last <= end && !lines[last]?.includes('-->')) last++;
    return upTo(last > end ? index : last);
  }
  if (/^<\/?(?:details|summary|div|p|br|a)\b[^<]{0,200}(?:<\/\w+>)?\s*$/.test(text.slice(0, SHORT))) return upTo(index);
  return FENCE.test(text) ? upTo(closingFence(scan, index)) : undefined;
}

function closingFence(scan: Scan, index: number): number {
  const [, mark = '', language = ''] = FENCE.exec(scan.lines[index] ?? '') ?? [];
  const fences = (scan.fences ??= scan.lines.map((line, at) => (FENCE.test(line) ? at : -1)).filter((at) => at >= 0));
  while ((fences[scan.passed] ?? Infinity) <= index) scan.passed++;
  for (const at of fences.slice(scan.passed, scan.passed + 50)) {
    const [, other = '', otherLanguage] = FENCE.exec(scan.lines[at] ?? '') ?? [];
    if (!other.startsWith(mark)) continue;
    if (!otherLanguage) return at;
    // A new block opens here, so the current one is unclosed, unless it is a Markdown example.
    if (!/^(?:md|markdown)$/.test(language)) break;
  }
  return index;
}

/** A horizontal rule, `# Title` or `--- Title ---`. */
function markedBlock(scan: Scan, index: number, text: string): Node | undefined {
  if (isRule(text)) return banner(scan, index) ?? makeNode('rule', index, index);
  const heading = hashHeading(scan.lines[index] ?? '', index);
  if (heading) {
    const isComment =
      scan.plain &&
      heading.rank === 1 &&
      (/[.。]$/.test(text) || [index - 1, index + 1].some((at) => /^#(?!#)/.test(scan.lines[at] ?? '')));
    return isComment ? makeNode('code', index, index) : heading;
  }
  const framed = text.length > SHORT ? undefined : FRAMED.exec(text)?.[1];
  return framed ? makeNode('heading', index, index, framed, { rank: 2 }) : undefined;
}

export function hashHeading(line: string, index: number): Node | undefined {
  const match = ATX.exec(line);
  const title = match?.[2]?.trim();
  if (!title) return undefined;
  return makeNode('heading', index, index, title.replace(/ #{1,6}$/, ''), { rank: match?.[1]?.length });
}

function underlined(lines: readonly string[], index: number, text: string): Node | undefined {
  if (text.length > 80 || !UNDERLINE.test(lines[index + 1] ?? '')) return undefined;
  const underline = (lines[index + 1] ?? '').trim();
  const canBeTitle =
    !/[.。|]$/.test(text) && !ITEM.test(lines[index] ?? '') && (underline.length > 3 || !fieldOf(text)?.value);
  return canBeTitle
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
  const isTight = titles.length === inside.length && close <= 3;
  if (!title || (!isBox && (!isTight || inside.some((line) => /^\s*(?:[-*] |##)/.test(line))))) return undefined;
  const rank = isBox ? 1 : /[-─]/.test(top) ? 3 : 2;
  return Object.assign(makeNode('heading', index, index + close, title, { rank }), {
    subtitle: titles.slice(1).join(' '),
  });
}

function row(lines: readonly string[], index: number, text: string, previous: Node | undefined): Node | undefined {
  if (!text.includes('|')) return undefined;
  const cells = splitAtBars(text.replace(/^\||(?<!\\)\|$/g, '')).map((cell) => cell.trim());
  const below = (lines[index + 1] ?? '').trim();
  // The header is not a data row. It is kept so that the rows below can read their column names.
  if (below.length < 4 * SHORT && below.includes('-') && TABLE_RULE.test(below)) {
    return Object.assign(makeNode('code', index, index + 1), { table: { cells, header: cells } });
  }
  const isRow = text.startsWith('|') || (previous?.table !== undefined && !ITEM.test(text));
  const table = { cells, header: previous?.table?.header ?? [] };
  return isRow ? Object.assign(makeNode('row', index, index, cells.join(' · ')), { table }) : undefined;
}

function item(line: string, index: number): Node | undefined {
  const match = ITEM.exec(line);
  if (!match) return undefined;
  const raw = line.slice(match[0].length).trim();
  // Without a list marker, "✅ Completed:" is a heading with an emoji.
  if (raw.length < 60 && !match[0].trim() && /[:：]\**$/.test(raw)) return undefined;
  const indent = indentOf(line.startsWith('>') ? line.replace(/^(?:> ?)+/, '') : line);
  // Share one string for the most common marker, to save memory.
  const marker = match[1] === '- ' ? '- ' : match[1];
  return makeNode('item', index, index, raw, { indent, marker, box: match[2] });
}

/** Undefined for a line that continues the block above it. */
function prose(lines: readonly string[], index: number, previous: Node | undefined): Node | undefined {
  const line = lines[index] ?? '';
  const indent = indentOf(line);
  const canContinue = previous?.type === 'item' || previous?.type === 'text';
  if (canContinue && indent > previous.indent) return undefined;
  const text = unquoted(line);
  const rank = indent < 2 && text.length <= 100 ? looseRank(text, !canContinue, lines[index + 1] ?? '') : undefined;
  if (rank) return makeNode('heading', index, index, text, { rank });
  // A line continues a paragraph only if the line above is long enough to have wrapped.
  const isWrapped =
    previous?.type === 'text' &&
    Buffer.byteLength(lines[index - 1] ?? '') >= 60 &&
    !leadingDate(text) &&
    (fieldOf(text)?.label.split(' ').length ?? Infinity) > 4;
  return isWrapped ? undefined : makeNode('text', index, index, text, { indent });
}

function looseRank(text: string, startsBlock: boolean, below: string): number | undefined {
  const date = leadingDate(text);
  if (date) return /[\p{L}\p{N}]/u.test(text.slice(date.index + date.length)) ? undefined : LOOSE_ENTRY;
  if (/^【[^】]{1,20}】$/.test(text)) return LOOSE;
  if (/[:：]$/.test(text) && text.length <= 60) return LOOSE;
  if (text.includes('**') && /^[^\p{L}\p{N}*]{0,4}\*\*[^*]+\*\*(?: ?\([^)]*\))?[:：]?$/u.test(text)) return LOOSE;
  return startsBlock &&
    isBare(text) &&
    (/^[^\p{Ll}\p{Lo}]*\p{Lu}{4}[^\p{Ll}\p{Lo}]*$/u.test(text) || (isItem(below) && text.split(' ').length <= 5))
    ? LOOSE
    : undefined;
}

/** A few words with no punctuation. */
export function isBare(text: string): boolean {
  return text.length <= 50 && !/[:：.。,，;!?]/.test(text);
}

export function isItem(line: string): boolean {
  return ITEM.test(line);
}

export function unquoted(line: string): string {
  return line.trim().replace(/^(?:> ?)+/, '');
}

function isRule(text: string): boolean {
  return text.length <= SHORT && RULE.test(text);
}

export function indentOf(line: string): number {
  const count = line.length - line.trimStart().length;
  return count && line.slice(0, count).replaceAll('\t', '    ').replaceAll('\u3000', '  ').length;
}
