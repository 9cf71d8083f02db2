// The one place that decides what in the notes is current. It does no I/O.
import { groupBy } from '../../base/aggregate';
import type { Feature } from '../features/feature';
import { lineKey } from '../history/blame';
import { descendants, type Node } from '../outline/node';
import { isPlaceholder } from '../vocabulary';
import { ClosedItems, labelKey } from './closed-items';
import type { LogEntry } from './entries';
import type { Group, Item, ItemKind } from './item';
import { isStruck } from './marks';
import { currentSteps } from './steps';
import { isShort, rankIn, type Notes } from './timeline';

export interface Current {
  goal: Item[];
  state: Item[];
  doing: Item[];
  /** The newest list of next steps. */
  next: Item[];
  /** Earlier steps that nothing has closed. */
  stillOpen: Item[];
  issues: Item[];
  /** Lessons and rules do not age. */
  lessons: Item[];
  rules: Item[];
  /** In file order. */
  done: Item[];
  /** The items of `done`, latest first. */
  latestDone: Item[];
  /** Items outside any known section: those in the last entries, or all of them if there is no log. */
  unsorted: Item[];
  /** The most recently written lines, excluding Baton's own. */
  newest: Item[];
}

/** The first of `notes` is the main file. */
export function currentOf(notes: readonly Notes[], features: readonly Feature[] = []): Current {
  const closing = new ClosedItems(notes);
  const isFinished = passingFeatureMatcher(features);
  const last = new Set(notes.flatMap(lastEntries));
  const all = notes.flatMap(({ items }) => items);
  const ofKind = (wanted: ItemKind): Item[] => all.filter(({ kind }) => kind === wanted);
  const once = repeatFilter(closing);

  const steps = currentSteps(notes, closing, (step) => !closing.isClosed(step) && !isFinished(step));
  const state = ofKind('state');
  const done = ofKind('step').filter(({ status }) => status === 'done');
  const struck = new Set(done.filter(({ raw }) => isStruck(raw)).map((item) => closing.stemmedKey(item)));
  const isNotWithdrawn = (item: Item): boolean =>
    struck.size === 0 || !struck.has(closing.stemmedKey(item)) || !closing.isClosed(item);
  return {
    goal: notes.flatMap(goalOf),
    state: [...state.filter(({ entry }) => !entry), ...state.filter(({ entry }) => entry && last.has(entry))],
    doing: steps.doing.filter(once),
    next: steps.next.filter(once),
    issues: notes.flatMap((file) => currentIssues(file, closing)).filter(once),
    stillOpen: steps.stillOpen.filter(once),
    lessons: ofKind('lesson').filter(isNotWithdrawn),
    rules: all.filter(isRule),
    done,
    // In a section the last item is the latest. In an entry the first item comes first.
    latestDone: done.toSorted(
      (a, b) =>
        b.order - a.order || closing.rankOf(b) - closing.rankOf(a) || (a.entry ? a.line - b.line : b.line - a.line),
    ),
    unsorted: notes.flatMap(({ items, log }) =>
      items.filter(({ kind, entry }) => kind === 'note' && (entry ? last.has(entry) : !log.newest)),
    ),
    newest: newestLines(all, last),
  };
}

/** With three or more goals, only those under top-level headings count. The rest belong to phases or tasks. */
function goalOf({ items, groups }: Notes): Item[] {
  const labels = groups.filter(({ kind, entry }) => kind === 'goal' && !entry);
  const isTop = ({ node }: Group): boolean => labels.length < 3 || (node.type === 'heading' && node.rank <= 2);
  return items.filter(({ kind, entry, group }) => kind === 'goal' && !entry && (!group || isTop(group)));
}

/** The newest entry, plus the last entry that Baton did not write. */
export function lastEntries({ log }: Notes): LogEntry[] {
  const agents = [...log.places.keys()].findLast(({ isOwn }) => !isOwn);
  return [...new Set([log.newest, agents])].filter((entry) => entry !== undefined);
}

/** Drops an item that another file or entry already has. Repeats within one list are deliberate, and are kept. */
function repeatFilter(closing: ClosedItems): (item: Item) => boolean {
  const seen = new Map<string, Item>();
  return (item) => {
    const key = `${item.kind} ${closing.stemmedKey(item)}`;
    const first = seen.get(key) ?? item;
    seen.set(key, first);
    const isBeside = item.kind === 'step' ? first.entry === item.entry : first.group === item.group;
    return first === item || (first.file === item.file && isBeside);
  };
}

function newestLines(items: readonly Item[], last: ReadonlySet<LogEntry>): Item[] {
  const theirs = items.filter(({ entry }) => !entry?.isOwn);
  const order = theirs.reduce((most, item) => Math.max(most, item.order), 0);
  const latest = theirs.filter((item) => item.order === order);
  const inEntry = latest.filter(({ entry }) => entry && last.has(entry));
  if (inEntry.length > 0) return inEntry;
  // Without history, the end of the file is most likely the newest.
  return latest[0]?.age === null ? latest.toReversed() : latest;
}

/** An issue is treated as closed once this many later lists with the same label omit it. */
const OMISSIONS = 2;
/** This many single lines, or lists in short entries, count as one omission. */
const ASIDES = 4;

/** Open issues: those outside the log, then by entry from the newest. Each carries forward until it is closed. */
function currentIssues({ items, groups, log }: Notes, closing: ClosedItems): Item[] {
  const issues = items.filter(({ kind, status }) => kind === 'issue' && status !== 'done');
  const byGroup = groupBy(issues, ({ group }) => group);

  const open = issues.filter(({ entry }) => !entry);
  const listed = new Set(open.map((issue) => closing.stemmedKey(issue)));
  const laterLists = new Map<string, number>();
  const lists = groups.filter(({ kind, entry }) => kind === 'issues' && entry);
  for (const list of lists.sort((a, b) => closing.rankOf(b) - closing.rankOf(a))) {
    const label = labelKey(list);
    const omissions = laterLists.get(label) ?? 0;
    const isNewest = list.entry === log.newest;
    if (!isNewest && omissions >= OMISSIONS) continue;
    const own = byGroup.get(list) ?? [];
    // A later list that repeats part of this list is a revision of it, and omits the closed issues.
    const isRevised = omissions > 0 && own.some((issue) => listed.has(closing.stemmedKey(issue)));
    if (isNewest) open.push(...own);
    else if (!isRevised) open.push(...own.filter((issue) => !closing.seemsClosed(issue)));
    if (list.entry?.isOwn) continue;
    for (const issue of own) listed.add(closing.stemmedKey(issue));
    const saysNone = own.length === 0 && list.members.some(({ raw, field }) => isPlaceholder(field?.value ?? raw));
    const isList = !list.members.includes(list.node);
    if (saysNone || (isRevised && !isNewest)) laterLists.set(label, OMISSIONS);
    else laterLists.set(label, omissions + (isList && list.entry && !isShort(list.entry) ? 1 : 1 / ASIDES));
  }
  return open.filter((issue) => !closing.isReplacedByBaton(issue) && !closing.isClosed(issue));
}

const LEADING_VERB =
  /^[*_`\s]*(?:(?:implement|build|finish|complete|do|start|continue with|work on|实现|實現|完成|开发|開發)[*_`\s:：]*)?/i;
/** "Feature #12", "test 7", "#12", or an id such as "US-003". */
const REFERENCE =
  /^(?:(?:feature|story|test|功能) ?#? ?([\w.-]*\d)|#(\d+)|([a-z]+[-_]?\d[\w-]*))(?![\w-]| ?[-–~,、&+/] ?#?\d)/i;
/** A shorter title could be the start of any step. */
const MIN_DISTINCT_LETTERS = 12;

function passingFeatureMatcher(features: readonly Feature[]): (step: Item) => boolean {
  if (!features.some(({ passes }) => passes)) return () => false;
  let titles: Map<string, boolean> | undefined;
  const passesByTitle = (text: string): boolean | undefined => {
    if (!titles) {
      titles = new Map();
      for (const { title, passes } of features) {
        const key = lineKey(title);
        titles.set(key, passes && titles.get(key) !== false);
      }
    }
    const key = lineKey(text.replace(/ ?[(（][^()（）]*[)）]\W*$/, ''));
    return key.length >= MIN_DISTINCT_LETTERS || features.length < 100 ? titles.get(key) : undefined;
  };
  return ({ raw }) => {
    const words = raw.replace(LEADING_VERB, '');
    const [reference = '', ...ids] = REFERENCE.exec(words) ?? [];
    const id = ids.join('').toLowerCase();
    // A number matches only a feature's own id, because notes may count positions from 0 or from 1.
    const named =
      id && !reference.startsWith('#') ? features.find(({ ownId }) => ownId?.toLowerCase() === id) : undefined;
    return passesByTitle(raw) ?? passesByTitle(words.slice(reference.length)) ?? named?.passes ?? false;
  };
}

const IMPERATIVE =
  /^[^\p{L}\p{N}]{0,8}(?:(?:never|always|do not|don['’]t|remember to)\b|(?:important|warning|caution|rule)(?: notes?)?\**[:!]|不要|切勿|禁止|严禁|嚴禁|[务務]必|必[须須]|注意[:：*]|重要[:：*])|^\W{0,4}⚠/iu;
const STRESSED = /\b(?:NEVER|ALWAYS|MUST|DO NOT|DON['’]T)\b/;

export function isRule({ kind, raw }: Item): boolean {
  return kind === 'rule' || ((kind === 'note' || kind === 'state') && (IMPERATIVE.test(raw) || STRESSED.test(raw)));
}

export interface Lesson {
  raw: string;
  line: number;
  isRule: boolean;
}

/** Lessons and rules as self-contained lines, with their heading and detail. Latest first. */
export function lessonsOf({ lessons, rules, log }: Notes & Current): Lesson[] {
  return [...lessons, ...rules]
    .sort((a, b) => rankIn(log, b.entry) - rankIn(log, a.entry))
    .map(({ node, raw, line, kind, group }) => ({
      raw: [
        kind === 'rule' && group && group.node !== node && group.node.raw,
        node.table ? cellsOf(node.table) : raw,
        ...descendants(node).map((detail) => detail.raw),
      ]
        .filter(Boolean)
        .join(' — '),
      line,
      isRule: kind !== 'lesson',
    }));
}

function cellsOf({ header, cells }: NonNullable<Node['table']>): string {
  return cells.map((cell, index) => (header[index] ? `${header[index]}: ${cell}` : cell)).join(', ');
}
