// Reads the parts of one decision: its id, title, reason, alternatives and constraints.
import { findDate, leadingDate } from '../dates';
import { plainText } from '../outline/inline';
import { descendants, labelOf, type Node } from '../outline/node';
import { fieldKindOf, isPlaceholder, type FieldKind } from '../vocabulary';

export const ID =
  /^\W{0,4}((?:(?:ADR|DEC|DR|DD|AD|TD|D)[- _]?|[A-Z]{1,6}-(?=\d{2})|(?:Decision|决策|決策|決定) ?#?|#)(\d{1,7}))[a-z]?(?:@v?\d+)?(?![\d-]\d|\w)/i;
const LEAD = /^(?:[\s\]):：.、|–—-]|\*\*(?=\s|$))+/;
const UNFILLED =
  /YYYY|\[(?:date|title|decision|short|brief|[决決]策|[标標][题題])[^\]]*\](?!\()|<(?:date|title)[^>]*>|\b(?:ADR|D|DEC)-?(?:X{2,}|N{2,})\b/i;
const UNFILLED_DATE = /^(\**)\[YYYY-MM-DD[ HMS:]*\][\s–—-]*/;

/** An unfilled template. Some real entries leave only the date unfilled, and those do not count. */
export function isTemplate(raw: string): boolean {
  const title = raw.replace(UNFILLED_DATE, '');
  return (
    UNFILLED.test(title) ||
    (title !== raw && (Buffer.byteLength(title) < 25 || /title|[标標][题題]|^[[<]/i.test(title)))
  );
}

/** The words of a title, as Markdown, without its id, date, number and "Decision:". */
export function wordsOf(raw: string): string {
  let title = raw
    .replace(/^\[([^\]]*)\]\([^)]*\)/, '$1')
    .replace(UNFILLED_DATE, '$1')
    .replace(/^\*\*([^*]*)\*\*$/, '$1');
  for (let round = 0; round < 2; round++) {
    const date = leadingDate(title);
    const length = date ? date.index + date.length : ID.exec(title)?.[0].length;
    if (length === undefined) break;
    // Bold that opens before the date can close either before or after the title's words.
    const isBold = title.slice(0, length).split('**').length === 2;
    const rest = title.slice(length).replace(/^[\s\]):：.、|–—-]+/, '');
    title = isBold && !rest.startsWith('**') ? `**${rest}` : rest.replace(isBold ? '**' : '', '').replace(LEAD, '');
  }
  const date = findDate(title);
  if (date && /^[)\]）]?$/.test(title.slice(date.index + date.length))) {
    title = title.slice(0, date.index).replace(/[\s([（–—-]{1,5}$/, '');
  }
  return title.replace(/^(?:\d+[.)、] |(\*\*)?(?:decision|[决決][策定])[:：]\1 ?)/i, '');
}

/** The number in an entry's id, or 0. */
export function numberOf({ id }: { id: string | null }): number {
  return Number(/\d+$/.exec(id ?? '')?.[0] ?? 0);
}

export interface Fields {
  /** In Markdown. */
  title: string;
  date: string | undefined;
  status: string | undefined;
  reason: string | null;
  rejected: string[];
  constraints: string[];
}

/** A label in the middle of a line, as in "Use Redis. Reason: it is read on every call." */
const INLINE_LABEL =
  /(?:[.;。；，,(（]| [-–—]) ?\**(Reason|Rationale|Why|Rejected(?: alternative)?|Constraint|原因|理由|被否[决決]方案|[约約]束|却下した案|制約)\**[:：]\** ?/i;

export function fieldsOf(node: Node, body: readonly Node[], title: string): Fields {
  const found = new Map<FieldKind, string[]>();
  const add = (kind: FieldKind | undefined, value: string): void => {
    if (!kind || isPlaceholder(value)) return;
    const values = found.get(kind) ?? [];
    values.push(value);
    found.set(kind, values);
  };
  const splitInline = (text: string): string => {
    const [own = '', ...rest] = text.split(INLINE_LABEL);
    for (let index = 0; index < rest.length; index += 2) add(fieldKindOf(rest[index] ?? ''), rest[index + 1] ?? '');
    return own;
  };
  const kindOf = (child: Node): FieldKind | undefined => fieldKindOf(labelledAs(child).label, true);
  const visit = (child: Node): void => {
    const kind = kindOf(child);
    add(kind, labelledAs(child).value);
    for (const inner of child.children) {
      if (!kind || kindOf(inner)) visit(inner);
      else add(kind, inner.raw);
    }
  };

  body.forEach(visit);
  node.table?.cells.forEach((cell, index) => {
    const kind = fieldKindOf(node.table?.header[index] ?? '', true);
    if (kind !== 'decision') add(kind, cell);
  });
  let own = node.type === 'heading' ? title : splitInline(title);
  // In a row or a bullet, the bold opening is the title and the rest explains it.
  const [, bold, explanation = ''] =
    node.type === 'heading' ? [] : (/^\*\*(.{8,}?)\*\*[\s:：–—-]*(.*)$/s.exec(own) ?? []);
  if (bold !== undefined && /[^!-~]|[.:]$/.test(bold)) {
    own = bold;
    add('context', splitInline(explanation));
  }

  const prose = body
    .flatMap((child) => [child, ...descendants(child)])
    .find((child) => child.type === 'text' && !child.field && !kindOf(child));
  const texts = (kind: FieldKind): string[] => (found.get(kind) ?? []).map(plainText);
  const reason =
    [texts('reason'), texts('context')].find((values) => values.length > 0)?.join(' ') ??
    (prose && own && prose.raw !== title && !prose.raw.endsWith(title) ? plainText(prose.raw) : null);
  return {
    title: own || (found.get('decision')?.[0] ?? prose?.raw ?? ''),
    date: found.get('date')?.[0],
    status: found.get('status')?.join(' '),
    reason,
    // "Options" include the chosen one, so they count as rejected only in a table or when called alternatives.
    rejected: found.has('rejected')
      ? texts('rejected')
      : body.some((child) => /alternative|[备備][选選]|替代|代替/i.test(labelOf(child) ?? '')) || node.table
        ? texts('options')
        : [],
    constraints: texts('constraint'),
  };
}

/** Besides "Label: value", logs write "**Label.** value", "**Label: value**", and a bare bullet above its list. */
function labelledAs(node: Node): { label: string; value: string } {
  const [, label, value = ''] = /^\*\*([^*.:：]{2,30})(?:\.\*\*|[:：](?=[^*]))\s*(.*)$/s.exec(node.raw) ?? [];
  if (label !== undefined) return { label, value: value.replace(/^([^*]*)\*\*/, '$1') };
  const isBareLabel = node.type === 'item' && node.children.length > 0 && node.raw.split(' ').length <= 2;
  return { label: labelOf(node) ?? (isBareLabel ? node.raw : ''), value: node.field?.value ?? '' };
}
