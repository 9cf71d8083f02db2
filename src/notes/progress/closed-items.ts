// Determines whether a later line has closed a step or issue that is not itself marked as done.
import { labelOf } from '../outline/node';
import type { LogEntry } from './entries';
import type { Group, Item } from './item';
import { coverage, stemmedKeyOf } from './similarity';
import type { EntryPosition, Notes } from './timeline';

/** A list of steps is no longer current after this many later sessions that planned nothing. */
export const ABANDONED_SESSIONS = 8;
/** A step is usually reported soon after it is planned, so it is compared with only this many later reports. */
const REPORTS_COMPARED = 40;
const COVERED = 0.75;
const FIXES = /\b(?:fix(?:e[sd])?|(?:re)?solve[sd]?|close[sd]?|no longer)\b|修[复復正好]|解[决決]|解消/i;
const HEDGES =
  /\b(?:still|tried|try|attempt\w*|start\w*|partly|partial\w*|investigat\w+|reproduc\w+|no luck|failing test)\b|[未仍]|排查|[尝嘗][试試]|部分|[开開]始/i;

export class ClosedItems {
  private readonly ranks = new Map<LogEntry, number>();
  /** For each entry, the position of the next entry that Baton wrote. */
  private readonly nextOwn = new Map<LogEntry, EntryPosition | undefined>();
  private readonly reports: Reports[];
  private readonly stemmedKeys = new Map<string, string>();

  constructor(notes: readonly Notes[]) {
    for (const { log } of notes) {
      let own: EntryPosition | undefined;
      for (const [entry, place] of [...log.places].reverse()) {
        this.ranks.set(entry, place.rank);
        this.nextOwn.set(entry, own);
        if (entry.isOwn) own = place;
      }
    }
    this.reports = notes.map((file) => new Reports(file, this));
  }

  /** The rank of the item's entry, from 0 for the oldest. -1 if the item is in no entry. */
  rankOf({ entry }: { entry: LogEntry | undefined }): number {
    return (entry && this.ranks.get(entry)) ?? -1;
  }

  /**
   * Whether a later entry by Baton replaces this item. Such an entry copies the current steps and the previous entry's
   * issues, so any that it lacks were closed.
   */
  isReplacedByBaton({ kind, entry, age }: Item): boolean {
    const own = entry && this.nextOwn.get(entry);
    if (!own) return false;
    return kind === 'step' ? (age ?? 0) - (own.age ?? 0) < ABANDONED_SESSIONS : own.rank === this.rankOf({ entry }) + 1;
  }

  /** Whether a later line reports the item as done, in the same words. */
  isClosed(item: Item): boolean {
    return this.reports.some((reports) => reports.hasSame(item));
  }

  /** Whether a later line with nearly the same words clearly reports it as done. Never closes a current step. */
  seemsClosed(item: Item): boolean {
    return this.reports.some((reports) => reports.hasAlike(item));
  }

  stemmedKey({ raw }: Item): string {
    const stemmedKey = this.stemmedKeys.get(raw) ?? stemmedKeyOf(raw.replace(/[*`~\\]/g, ''));
    this.stemmedKeys.set(raw, stemmedKey);
    return stemmedKey;
  }
}

/** The done items of one file. */
class Reports {
  private readonly file: string;
  /** Oldest first. */
  private readonly done: Item[];
  /** The index of the last report with each key. Filled lazily, from the end. */
  private readonly lastWith = new Map<string, number>();
  private indexedFrom: number;

  constructor(
    { file, items }: Notes,
    private readonly closing: ClosedItems,
  ) {
    this.file = file;
    this.done = items
      .filter(({ status }) => status === 'done')
      .sort((a, b) => a.order - b.order || closing.rankOf(a) - closing.rankOf(b));
    this.indexedFrom = this.done.length;
  }

  hasSame(item: Item): boolean {
    const first = this.firstAfter(item);
    if (first === this.done.length) return false;
    for (const report of this.done.slice(first, this.indexedFrom).reverse()) {
      const stemmedKey = this.closing.stemmedKey(report);
      this.indexedFrom--;
      if (!this.lastWith.has(stemmedKey)) this.lastWith.set(stemmedKey, this.indexedFrom);
    }
    return (this.lastWith.get(this.closing.stemmedKey(item)) ?? -1) >= first;
  }

  hasAlike(item: Item): boolean {
    const first = this.firstAfter(item);
    return this.done
      .slice(first, first + REPORTS_COMPARED)
      .map(({ raw, kind, group }) => ({
        said: raw.slice(0, 400),
        isFix: kind === 'issue' || FIXES.test(group?.node.raw ?? ''),
      }))
      .filter(({ said, isFix }) => !HEDGES.test(said) && (item.kind === 'step' || isFix || FIXES.test(said)))
      .some(({ said }) => coverage(item.raw.slice(0, 400), said) >= COVERED);
  }

  /** The index of the first later report. If history shows a tie, a later entry or another file counts as later. */
  private firstAfter(item: Item): number {
    const isLater = (report: Item): boolean =>
      report.order === item.order
        ? this.file !== item.file ||
          (item.entry !== undefined && this.closing.rankOf(report) > this.closing.rankOf(item))
        : report.order > item.order;
    let [low, high] = [0, this.done.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      const report = this.done[middle];
      if (report && isLater(report)) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}

/** Lists with the same label are treated as versions of one list. */
export function labelKey(group: Group | undefined): string {
  return group ? (labelOf(group.node) ?? '').toLowerCase().replace(/\P{L}+/gu, '') : '';
}
