// Finds the entries of a log, and which of them is the newest.
import { DAY_MS } from '../../base/duration';
import { localDay } from '../../base/text';
import { findDate, findSessionNumber, leadingDate } from '../dates';
import { descendants, isProperHeading, labelOf, LOOSE, type Node } from '../outline/node';
import { fieldKindOf, sectionKindOf } from '../vocabulary';
import { translationsOf } from '../wording';

const OWN_TITLES = [
  ...translationsOf('note'),
  ...translationsOf('handoff'),
  ...translationsOf('merged').map((title) => String.raw`${title}(?: \(\d+\))?`),
];
const OWN_TITLE = new RegExp(` (?:${OWN_TITLES.join('|')})[*\\]]*$`);

/** A model that does not know the date is wrong by months. An entry that was added late is wrong by days. */
const MISDATED_MS = 60 * DAY_MS;

export interface LogEntry {
  node: Node;
  /** The last line, including sections that follow the entry without nesting. `findItems` extends it. */
  end: number;
  day?: string;
  number?: number;
  /** The entry is under Baton's "Handoffs" heading. Such entries do not make the file a log. */
  isRecord: boolean;
  /** Baton wrote the entry. */
  isOwn: boolean;
}

export interface Log {
  /** In file order. */
  entries: LogEntry[];
  newest: LogEntry | undefined;
  newestFirst: boolean;
  /** The entry at the newest end, if its date looks like a mistake. It gets the previous entry's date. */
  misdated: LogEntry | undefined;
}

export function findLog(root: Node, dayFirst: boolean): Log {
  const headed: LogEntry[] = [];
  const lined: LogEntry[] = [];
  const today = localDay(new Date());
  const entryOf = (node: Node, isRecord: boolean): LogEntry => {
    const day = (findDate(node.raw, dayFirst) ?? findDate(dateLineOf(node), dayFirst))?.day;
    return {
      node,
      end: node.end,
      isRecord,
      isOwn: OWN_TITLE.test(node.raw.slice(-30)),
      // A mistyped year must not outrank everything written after it.
      day: day !== undefined && day > today ? today : day,
      number: node.type === 'heading' ? findSessionNumber(node.raw)?.number : undefined,
    };
  };

  const search = (parent: Node, inRecords: boolean, inSection: boolean): void => {
    const entries = entryHeadings(parent);
    for (const node of parent.children) {
      const kind = node.type === 'heading' ? sectionKindOf(labelOf(node) ?? '') : undefined;
      if (entries.has(node)) headed.push(entryOf(node, inRecords));
      else if (node.type !== 'heading') {
        if (!inSection && node.type !== 'row' && leadingDate(node.raw)) lined.push(entryOf(node, false));
      } else if (kind === undefined || ['handoffs', 'done', 'state', 'rules', 'other'].includes(kind)) {
        search(node, inRecords || kind === 'handoffs', kind !== undefined && node.rank > 1);
      }
    }
  };
  search(root, false, false);

  // "Session 4 accomplishments" and "Session 4 status" are sections of one report.
  const own = headed.filter(({ isRecord }) => !isRecord);
  const isOneReport =
    own.length > 1 &&
    own.every(({ number, day }) => number !== undefined && number === own[0]?.number && day === own[0].day);
  const entries = isOneReport
    ? headed.filter(({ isRecord }) => isRecord)
    : headed.length > 0 || lined.length < 2
      ? headed
      : lined;
  const misdated = redate(entries) ?? redate(entries.toReversed());
  const trend = trendOf(entries);
  const newestFirst = trend < 0 || (trend === 0 && entries[0]?.isRecord === true);
  const inOrder = newestFirst ? entries.toReversed() : entries;
  return {
    entries,
    newestFirst,
    misdated,
    newest: inOrder.reduce<LogEntry | undefined>(
      (best, entry) => (best && compare(entry, best) < 0 ? best : entry),
      undefined,
    ),
  };
}

/** Positive if the entries run from old to new. */
function trendOf(entries: readonly LogEntry[]): number {
  return entries.reduce((sum, entry, index) => sum + compare(entry, entries[index - 1] ?? entry), 0);
}

/** Detects a last entry dated long before the first in an otherwise ordered log, and corrects its date. */
function redate(entries: readonly LogEntry[]): LogEntry | undefined {
  const index = entries.findLastIndex(({ isOwn }) => !isOwn);
  const [first, last] = [entries[0], entries[index]];
  if (!last || !(Date.parse(first?.day ?? '') - Date.parse(last.day ?? '') > MISDATED_MS)) return undefined;
  const others = entries.slice(0, index);
  if (trendOf(others) <= 0 || others.some((entry, at) => compare(entry, others[at - 1] ?? entry) < 0)) return undefined;
  last.day = others.at(-1)?.day;
  return last;
}

/** The child headings that are entries, judged by their own text or by their similarity to their siblings. */
function entryHeadings(parent: Node): Set<Node> {
  const headings = parent.children.filter(
    (node) => node.type === 'heading' && !(parent.type === 'root' && isTitle(node)),
  );
  if (headings.length === 0) return new Set();
  // "Setup" names a rules section, but is also a common title for a first session.
  const unnamed = headings.filter(
    (node) =>
      isProperHeading(node) &&
      (sectionKindOf(labelOf(node) ?? '') ?? 'rules') === 'rules' &&
      !/^\W*end of/i.test(node.raw),
  );
  const opening = new Set(headings.filter(opensEntry));
  if (unnamed.every((node) => opening.has(node))) return opening;
  const dated = unnamed.filter((node) => findDate(node.raw) ?? findDate(dateLineOf(node)));
  const areDated = dated.length > 1 && dated.length * 2 >= headings.filter(isProperHeading).length;
  // A single "(day 45)" is only a remark, but a single "Session 45" is an entry.
  const numbered = unnamed.filter(({ raw }) => findSessionNumber(raw));
  const sessions = numbered.filter(({ raw }) => numbered.length > 1 || /session|会话|會話|セッション/i.test(raw));
  const entries = new Set([...opening, ...sessions, ...(areDated ? dated : [])]);

  // The first session often has no number. Treat it as an entry if it has next steps, like the numbered ones.
  const hasNext = (node: Node): boolean =>
    descendants(node).some((inner) => sectionKindOf(labelOf(inner) ?? '') === 'next');
  const others = unnamed.filter((node) => !entries.has(node) && hasNext(node));
  if (others.length > 0 && [...entries].some(hasNext)) for (const node of others) entries.add(node);
  return entries;
}

/** A heading with entries below it is the log's title, unless they only repeat its own session number. */
function isTitle(heading: Node): boolean {
  const own = findSessionNumber(heading.raw)?.number;
  return heading.children.some(
    (child) =>
      isProperHeading(child) &&
      opensEntry(child) &&
      (own === undefined || findSessionNumber(child.raw)?.number !== own),
  );
}

/** A banner's second line, or a "Date:" at the top of a section. */
function dateLineOf({ subtitle, children }: Node): string {
  return (
    subtitle ||
    (children.slice(0, 4).find(({ field }) => field && fieldKindOf(field.label, true) === 'date')?.raw ?? '')
  );
}

function opensEntry(heading: Node): boolean {
  return (
    leadingDate(heading.raw) !== undefined ||
    findSessionNumber(heading.raw)?.leading === true ||
    (/^\W{0,4}(?:session|会话|會話)/i.test(heading.raw) &&
      (heading.field !== undefined || findDate(heading.raw) !== undefined) &&
      heading.rank !== LOOSE &&
      !sectionKindOf(labelOf(heading) ?? ''))
  );
}

/** Positive if `a` is newer, 0 if dates and session numbers do not decide. */
function compare(a: LogEntry, b: LogEntry): number {
  if (a.day !== undefined && b.day !== undefined && a.day !== b.day) return a.day > b.day ? 1 : -1;
  return a.number !== undefined && b.number !== undefined ? Math.sign(a.number - b.number) : 0;
}
