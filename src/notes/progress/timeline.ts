// Orders a log's entries by when they were written: by history first, then by date and position.
import type { Age, LineAges } from '../history/ages';
import type { FileHistory } from '../history/read';
import type { Node } from '../outline/node';
import type { Log, LogEntry } from './entries';
import { isUnfinished, LazyItem, type Item, type ParsedNotes } from './item';

export interface EntryPosition extends Age {
  /** From 0 for the oldest entry. */
  rank: number;
}

export interface LogTimeline extends Log {
  /** From the oldest entry to the newest. */
  places: Map<LogEntry, EntryPosition>;
  /** The entry at the newest end of the file, if only its date or number makes another entry the newest. */
  passedOver: LogEntry | undefined;
}

/** A notes file, with the ages of its items and entries. */
export interface Notes extends ParsedNotes, LineAges {
  items: Item[];
  log: LogTimeline;
  /** Undefined outside a repository. */
  history: FileHistory | undefined;
}

const SHORT_ENTRY_LINES = 10;

export function timelineOf({ log, outline }: ParsedNotes, { ageAt }: LineAges): LogTimeline {
  // Use the median age of an entry's lines, so that a later correction does not make the entry new.
  const ageOf = ({ node, end, isOwn }: LogEntry): Age => {
    if (isOwn) return ageAt(node.first);
    const ages: Age[] = [];
    for (let line = node.first; line <= end; line++) if (outline.lines[line]?.trim()) ages.push(ageAt(line));
    return median(ages) ?? ageAt(node.first);
  };
  const byPosition = (log.newestFirst ? log.entries.toReversed() : log.entries).map((entry) => ({
    entry,
    age: ageOf(entry),
  }));
  const areDated = log.entries.every(({ day }) => day !== undefined);
  const byAge = byPosition.toSorted(
    ({ entry: a, age: first }, { entry: b, age: second }) =>
      first.order - second.order ||
      Number(a === log.newest) - Number(b === log.newest) ||
      (areDated ? Number((a.day ?? '') > (b.day ?? '')) - Number((a.day ?? '') < (b.day ?? '')) : 0),
  );
  const [before, newest, edge] = [byAge.at(-2), byAge.at(-1), byPosition.at(-1)];
  const isKnown = before !== undefined && newest !== undefined && newest.age.order > before.age.order;
  const isAt = (index: number): boolean => isKnown && newest.entry === log.entries.at(index);
  return {
    entries: log.entries,
    newest: newest?.entry,
    newestFirst: isAt(0) || (log.newestFirst && !isAt(-1)),
    places: new Map(byAge.map(({ entry, age }, rank) => [entry, { ...age, rank }])),
    misdated: isKnown ? undefined : log.misdated,
    passedOver: edge !== newest && edge?.age.order === newest?.age.order ? edge?.entry : undefined,
  };
}

/** An entry's rank from the oldest, or 0 without an entry. */
export function rankIn({ places }: LogTimeline, entry: LogEntry | undefined): number {
  return (entry && places.get(entry)?.rank) ?? 0;
}

/** The age of the newest line in the range. */
export function ageOfLines({ ageAt }: LineAges, { first, last }: Pick<Node, 'first' | 'last'>): Age {
  let age = ageAt(first);
  for (let line = first + 1; line <= last; line++) age = younger(age, ageAt(line));
  return age;
}

export function datedItems({ file, items }: ParsedNotes, log: LogTimeline, ages: LineAges): Item[] {
  const dated = items.map((item) => {
    const age = ageOfLines(ages, item.node);
    const place = item.entry && isUnfinished(item) ? log.places.get(item.entry) : undefined;
    return new LazyItem(file, item, place ? younger(age, place) : age);
  });

  // Open items that Baton copied into its entry keep the age of the original.
  const rankOf = ({ entry }: Item): number => rankIn(log, entry);
  const earlier = new Map<string, Item>();
  for (const item of dated.filter((it) => it.entry && isUnfinished(it)).sort((a, b) => rankOf(a) - rankOf(b))) {
    const original = item.entry?.isOwn ? earlier.get(item.raw) : undefined;
    if (original?.status === item.status && (original.entry?.isOwn !== true || rankOf(original) === rankOf(item) - 1)) {
      Object.assign(item, { written: original.written, age: original.age, order: original.order });
    }
    earlier.set(item.raw, item);
  }
  return dated;
}

function younger(a: Age, b: Age): Age {
  return b.order > a.order ? b : a;
}

/** A short entry only adds to earlier entries. It is not a full list of the open work. */
export function isShort({ node, end, isOwn }: LogEntry): boolean {
  return !isOwn && end - node.first < SHORT_ENTRY_LINES;
}

export function youngest<T extends Age>(ages: readonly T[]): T | undefined {
  return ages.reduce<T | undefined>((a, b) => (a && a.order >= b.order ? a : b), undefined);
}

/** For an even count, the older of the middle two. */
export function median<T extends Age>(ages: readonly T[]): T | undefined {
  return ages.toSorted((a, b) => a.order - b.order)[(ages.length - 1) >> 1];
}
