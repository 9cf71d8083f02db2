// Finds dates and session numbers in the formats that notes use.
import { localMinute } from '../base/text';

const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const MONTH = `(?<name>${MONTHS.join('|')})[a-z]{0,6}\\.?`;
const TIME = '(?<time>[T ]\\d\\d?:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?(?:Z|[+-]\\d\\d:?\\d\\d| ?[AP]M)?)?';
const FORMS = [
  `(?<y>\\d{4})(?<sep>[-/.]| ?年 ?)(?<m>\\d\\d?)(?:[-/.]| ?月 ?)(?<d>\\d\\d?)(?!\\d)(?: ?日)?`,
  `(?<first>\\d\\d?)(?<sep>[/.-])(?<second>\\d\\d?)\\k<sep>(?<y>\\d{4}),?`,
  `${MONTH} (?<d>\\d\\d?)(?:st|nd|rd|th)?,? (?<y>\\d{4})`,
  `(?<d>\\d\\d?) ${MONTH},? (?<y>\\d{4})`,
].map((form) => new RegExp(`(?<![\\d.])${form}${TIME}`, 'i'));
/** A cheap pre-check that rejects most lines. */
const MAY_LEAD = new RegExp(`^[^a-z\\d]{0,200}(?:\\d|${MONTHS.join('|')})`, 'i');

export interface FoundDate {
  /** YYYY-MM-DD */
  day: string;
  /** The day and month could be swapped, as in 03/04/2026. */
  ambiguous: boolean;
  index: number;
  length: number;
  /** Formats another time in the same style as this date. */
  respell(time: Date): string;
}

/** The first date near the start of the text. 03/04/2026 is read month first, unless `dayFirst` is set. */
export function findDate(text: string, dayFirst = false): FoundDate | undefined {
  const head = text.slice(0, 200);
  if (!/\d{4}/.test(head)) return undefined;
  let match: RegExpExecArray | undefined;
  for (const form of FORMS) {
    const found = match?.index === 0 ? null : form.exec(head);
    if (found && found.index < (match?.index ?? Infinity)) match = found;
  }
  if (!match?.groups) return undefined;
  const { y = '', name, first, second, sep = '-', time } = match.groups;
  const swapped = first !== undefined && Number(second) <= 12 && (dayFirst || sep === '.' || Number(first) > 12);
  const month = name
    ? MONTHS.findIndex((known) => known.toLowerCase() === name.toLowerCase()) + 1
    : Number(match.groups.m ?? (swapped ? second : first));
  const day = Number(match.groups.d ?? (swapped ? first : second));
  if (!(month >= 1 && month <= 12 && day >= 1 && day <= 31)) return undefined;

  function respell(moment: Date): string {
    const [year = '', mm = '', dd = '', hour = '', minute = ''] = localMinute(moment).split(/\D/);
    if (time?.endsWith('Z')) return moment.toISOString().replace(/\.\d+/, '');
    const clock = time ? `${time.charAt(0)}${hour}:${minute}` : '';
    if (name) return `${MONTHS[Number(mm) - 1] ?? ''} ${Number(dd)}, ${year}${clock}`;
    if (sep.includes('年')) return `${year}年${Number(mm)}月${Number(dd)}日${clock}`;
    return (first === undefined ? [year, mm, dd] : swapped ? [dd, mm, year] : [mm, dd, year]).join(sep) + clock;
  }

  const ambiguous = first !== undefined && sep !== '.' && month !== day && day <= 12;
  return {
    day: `${y}-${String(month).padStart(2, '0')}-${String(day).padStart(2, '0')}`,
    ambiguous,
    index: match.index,
    length: match[0].length,
    respell,
  };
}

/** The date that starts the text, ignoring leading punctuation and emoji. */
export function leadingDate(text: string, dayFirst = false): FoundDate | undefined {
  const date = MAY_LEAD.test(text) ? findDate(text, dayFirst) : undefined;
  return date && !/[\p{L}\p{N}]/u.test(text.slice(0, date.index)) ? date : undefined;
}

/** Whether dates such as 03/04/2026 put the day first. Undefined if no date in the text decides it. */
export function putsDayFirst(text: string): boolean | undefined {
  for (const [, first, second] of text.matchAll(/(?<![\d.])(\d\d?)[/-](\d\d?)[/-]\d{4}/g)) {
    if (Number(first) > 12 !== Number(second) > 12) return Number(first) > 12;
  }
  return undefined;
}

const SESSION =
  /(?:\b(?:session|iteration|round|run|day|entry)|会话|會話|迭代|セッション) ?#?(\d{1,6})(?![\d/]|-\d\d-|\.\d)|第 ?(\d{1,6}) ?(?:次|[轮輪]|回|天)(?:会话|會話)?/i;

/** Finds "Session 3", "Iteration #3", "第 3 轮" and similar. */
export function findSessionNumber(
  text: string,
): { number: number; index: number; text: string; leading: boolean } | undefined {
  const match = SESSION.exec(text.slice(0, 200));
  if (!match) return undefined;
  const leading = !/[\p{L}\p{N}]/u.test(text.slice(0, match.index));
  return { number: Number(match[1] ?? match[2]), index: match.index, text: match[0], leading };
}
