// The parts of an entry's title: id, date and words.
import { findDate, leadingDate } from '../dates';

export const ID =
  /^\W{0,4}((?:(?:ADR|DEC|DR|DD|AD|TD|D)[- _]?|[A-Z]{1,6}-(?=\d{2})|(?:Decision|决策|決策|決定) ?#?|#)(\d{1,7}))[a-z]?(?:@v?\d+)?(?![\d-]\d|\w)/i;
const LEAD = /^(?:[\s\]):：.、|–—-]|\*\*(?=\s|$))+/;
const UNFILLED =
  /YYYY|\[(?:date|title|decision|short|brief|[决決]策|[标標][题題])[^\]]*\](?!\()|<(?:date|title)[^>]*>|\b(?:ADR|D|DEC)-?(?:X{2,}|N{2,})\b/i;
const UNFILLED_DATE = /^(\**)\[YYYY-MM-DD[ HMS:]*\][\s–—-]*/;

/** Some real entries leave only the date unfilled. */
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
    // Bold that began before the date goes on over the words, or ends before them.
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
