// Tells what the last session wrote, over all the project's notes.
import { describeAge, isOld, type Age } from '../../../notes/history/ages';
import type { Node } from '../../../notes/outline/node';
import { lastEntries } from '../../../notes/progress/current';
import type { Entry } from '../../../notes/progress/entries';
import { ageOfLines, rankIn, type Notes } from '../../../notes/progress/timeline';

/** Files that were last written this close together were written by one session. */
const ONE_SESSION_MS = 3_600_000;
const LEFT_FILE_SESSIONS = 5;

export class Freshness {
  /** Whether history tells this file's lines apart. If not, its last entries count as the last session's. */
  readonly hasHistory: boolean;
  /** Whether the last session wrote to this file at all. */
  readonly isLive: boolean;
  /** The age of the agent's last words, which is above 0 if only Baton has written since. */
  private readonly lastAge: number;
  private readonly spans: { first: number; end: number }[];

  constructor(
    private readonly notes: Notes,
    all: readonly Notes[],
  ) {
    const theirs = notes.items.filter(({ entry }) => !entry?.isOwn);
    this.hasHistory = notes.ageAt(0).age !== null;
    this.lastAge = notes.log.newest?.isOwn ? theirs.reduce((least, { age }) => Math.min(least, age ?? 0), Infinity) : 0;
    this.isLive = all.every((other) => other.lastOrder - notes.lastOrder < ONE_SESSION_MS);
    this.spans = lastEntries(notes).map(({ node, end }) => ({ first: node.first, end }));
  }

  ageOf(node: Pick<Node, 'first' | 'last'>): Age {
    return ageOfLines(this.notes, node);
  }

  isFresh(node: Pick<Node, 'first' | 'last'>): boolean {
    if (!this.isLive) return false;
    const { age } = this.ageOf(node);
    return age === null ? this.isInLastEntry(node) : age === 0 || age === this.lastAge;
  }

  /** Undefined if it is not fresh. One commit may hold several entries, and then the last counts most. */
  rankOf(node: Pick<Node, 'first' | 'last'>, entry: Entry | undefined, within: number): number | undefined {
    if (!this.isFresh(node)) return undefined;
    return within + (this.isInLastEntry(node) ? 0 : 1 + this.entriesSince(entry));
  }

  /** It is the log's newest, and the log is still kept. */
  isLatest(entry: Entry): boolean {
    const place = this.notes.log.places.get(entry);
    return this.isLive && this.isInLastEntry(entry.node) && place !== undefined && !isOld(place);
  }

  /** A line of an entry is as old as the entry. Where history cannot tell, an entry counts as a session. A file that has been left counts as older. */
  sessionsSince(node: Pick<Node, 'first' | 'last'>, entry: Entry | undefined): number {
    const { age } = (entry && this.notes.log.places.get(entry)) ?? this.ageOf(node);
    return Math.max(age ?? 0, this.entriesSince(entry)) + (this.isLive ? 0 : LEFT_FILE_SESSIONS);
  }

  entriesSince(entry: Entry | undefined): number {
    const { log } = this.notes;
    return entry ? log.places.size - 1 - rankIn(log, entry) : 0;
  }

  private isInLastEntry(node: Pick<Node, 'first'>): boolean {
    return this.spans.some(({ first, end }) => first <= node.first && node.first <= end);
  }

  /** Sessions are counted in each file, so one that has been left for a while gives dates. */
  describe(age: Age): string | undefined {
    if (!this.isLive) return age.written === null ? undefined : `written ${age.written.slice(0, 10)}`;
    return age.age === null ? undefined : describeAge(age);
  }
}
