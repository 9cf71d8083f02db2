// Tells whether something written later has closed a step or an issue that its own line leaves open.
import { labelOf } from '../outline/node';
import type { Entry } from './entries';
import type { Group, Item } from './item';
import { coverage, gistOf } from './likeness';
import type { Notes, Place } from './timeline';

/** A list of steps is no longer current once this many sessions have passed it by without planning anything. */
export const ABANDONED_SESSIONS = 8;
/** A session reports a step soon after it was planned, so only this many later reports are compared with it. */
const REPORTS_COMPARED = 40;
const COVERED = 0.75;
const FIXES = /\b(?:fix(?:e[sd])?|(?:re)?solve[sd]?|close[sd]?|no longer)\b|修[复復正好]|解[决決]|解消/i;
const HEDGES =
  /\b(?:still|tried|try|attempt\w*|start\w*|partly|partial\w*|investigat\w+|reproduc\w+|no luck|failing test)\b|[未仍]|排查|[尝嘗][试試]|部分|[开開]始/i;

export class Closing {
  private readonly ranks = new Map<Entry, number>();
  /** The place of the first entry of Baton's after each entry. */
  private readonly nextOwn = new Map<Entry, Place | undefined>();
  private readonly reports: Reports[];
  private readonly gists = new Map<string, string>();

  constructor(notes: readonly Notes[]) {
    for (const { log } of notes) {
      let own: Place | undefined;
      for (const [entry, place] of [...log.places].reverse()) {
        this.ranks.set(entry, place.rank);
        this.nextOwn.set(entry, own);
        if (entry.isOwn) own = place;
      }
    }
    this.reports = notes.map((file) => new Reports(file, this));
  }

  /** The place of its entry, from the oldest. */
  rankOf({ entry }: { entry: Entry | undefined }): number {
    return (entry && this.ranks.get(entry)) ?? -1;
  }

  /**
   * Baton's entry takes over the log's steps that are current then, and the issues of the entry before it. What it lacks
   * of those was closed.
   */
  isTakenOver({ kind, entry, age }: Item): boolean {
    const own = entry && this.nextOwn.get(entry);
    if (!own) return false;
    return kind === 'step' ? (age ?? 0) - (own.age ?? 0) < ABANDONED_SESSIONS : own.rank === this.rankOf({ entry }) + 1;
  }

  /** A later line reports it as done, in the same words. */
  isClosed(item: Item): boolean {
    return this.reports.some((reports) => reports.hasSame(item));
  }

  /** A later line has nearly all its words, and says without reserve that it is done or fixed. That ends no current step. */
  seemsClosed(item: Item): boolean {
    return this.reports.some((reports) => reports.hasAlike(item));
  }

  gist({ raw }: Item): string {
    const gist = this.gists.get(raw) ?? gistOf(raw.replace(/[*`~\\]/g, ''));
    this.gists.set(raw, gist);
    return gist;
  }
}

/** The lines of one file that say that something is done. */
class Reports {
  private readonly file: string;
  /** Oldest first. */
  private readonly done: Item[];
  /** The index of the last report with each gist. It is filled from the end, as far as it is needed. */
  private readonly lastWith = new Map<string, number>();
  private indexedFrom: number;

  constructor(
    { file, items }: Notes,
    private readonly closing: Closing,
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
      const gist = this.closing.gist(report);
      this.indexedFrom--;
      if (!this.lastWith.has(gist)) this.lastWith.set(gist, this.indexedFrom);
    }
    return (this.lastWith.get(this.closing.gist(item)) ?? -1) >= first;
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

  /** Where history cannot tell, a later entry is later, and so is another file, which may be all that Baton can write. */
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

/** Lists under the same label are versions of one list. */
export function labelKey(group: Group | undefined): string {
  return group ? (labelOf(group.node) ?? '').toLowerCase().replace(/\P{L}+/gu, '') : '';
}
