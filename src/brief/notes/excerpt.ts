// The lines of the notes that the brief could quote, and which of them the last session wrote.
import { english } from '../../base/message';
import { describeAge, isOld, type Age } from '../../notes/history/ages';
import type { Node } from '../../notes/outline/node';
import { lastEntries } from '../../notes/progress/current';
import type { LogEntry } from '../../notes/progress/entries';
import { ageOfLines, rankIn, type Notes } from '../../notes/progress/timeline';
import type { Share } from '../pack';

export const NOUNS = {
  goal: ['line of the goal', 'lines of the goal'],
  step: ['step', 'steps'],
  issue: ['known issue', 'known issues'],
  lesson: ['rule or lesson', 'rules and lessons'],
  done: ['completed item', 'completed items'],
  superseded: ['closed or superseded item', 'closed or superseded items'],
  old: ['old open item', 'old open items'],
  other: ['other line', 'other lines'],
} as const;

const WHOLE_BLOCK = 900;

export type Noun = keyof typeof NOUNS;

export interface Excerpt {
  node: Node;
  /** Counted from 0. It is the node's first line, except in a long code block. */
  line: number;
  /** The number or label to show before the text. If undefined, the file's own marker is kept. */
  lead: string | undefined;
  text: string;
  /** Set if no label above the excerpt gives its age. */
  age?: string | undefined;
  noun: Noun;
  share: Share;
  /** The order within the share. The lowest is included first. */
  rank: number;
  /** The order among the last session's lines. Undefined for an older line. */
  freshRank: number | undefined;
}

/** One of Baton's labels, and the excerpts below it in the order in which they are shown. */
export interface Section {
  /** Undefined if the section has one excerpt, whose `lead` is the label. */
  label: string | undefined;
  excerpts: Excerpt[];
  /** Whether a node above an excerpt is needed to understand it. */
  isContext: (above: Node) => boolean;
  /** Whether the section's headings show their age. */
  isDated?: boolean;
  /** The section is shown after all the others. */
  isLast?: boolean;
}

/** One file of notes, with the state of collecting its excerpts. */
export interface NotesFile {
  notes: Notes;
  freshness: Freshness;
  /** The nodes that already belong to a section. */
  taken: Set<Node>;
  /** Lines that are only counted, by noun. `line` is the first of them. */
  omitted: Map<Noun, { count: number; line: number }>;
}

export function omitLine({ omitted }: NotesFile, noun: Noun, line: number, count = 1): void {
  const known = omitted.get(noun);
  if (known) known.count += count;
  else if (count > 0) omitted.set(noun, { count, line });
}

export function wordsOf({ raw, box, table, subtitle }: Node): string {
  if (table) return `| ${table.cells.join(' | ')} |`;
  return `${box === undefined ? '' : `[${box}] `}${raw}${subtitle ? ` ${subtitle}` : ''}`;
}

/** A code block or front matter without its fences. A partial block misleads, so only a long one is split. */
export function codeParts(
  { outline }: Notes,
  { first, last, table }: Node,
): { first: number; last: number; text: string }[] {
  const lines = (table ? [] : outline.lines.slice(first, last + 1))
    .map((text, index) => ({ first: first + index, last: first + index, text }))
    .filter(({ text }) => /[\p{L}\p{N}]/u.test(text) && !/^\s*(?:```|~~~)/.test(text));
  const text = lines.map((line) => line.text).join('\n');
  return lines.length > 0 && text.length <= WHOLE_BLOCK ? [{ first, last, text }] : lines;
}

/** Whether the node ends in a colon, and so needs the lines below it. */
export function leadsIn({ raw, children }: Node): boolean {
  return children.length > 0 && /[:：][*_]*$/.test(raw.slice(-4));
}

/** The top heading, if it contains the rest of the file. */
export function titleOf({ outline: { root } }: Notes): Node | undefined {
  const last = root.children.at(-1);
  return last?.rank === 1 && last === root.children.find(({ type }) => type !== 'code') ? last : undefined;
}

/** Files that were last written this close together were written by one session. */
const ONE_SESSION_MS = 3_600_000;
const LEFT_FILE_SESSIONS = 5;

export class Freshness {
  /** Whether history gives each line an age. If not, the last entries are treated as the last session's. */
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

  /** Undefined if the node is not fresh. If one commit added several entries, the last ranks first. */
  rankOf(node: Pick<Node, 'first' | 'last'>, entry: LogEntry | undefined, within: number): number | undefined {
    if (!this.isFresh(node)) return undefined;
    return within + (this.isInLastEntry(node) ? 0 : 1 + this.entriesSince(entry));
  }

  /** Whether this is the newest entry of a log that is still in use. */
  isLatest(entry: LogEntry): boolean {
    const place = this.notes.log.places.get(entry);
    return this.isLive && this.isInLastEntry(entry.node) && place !== undefined && !isOld(place);
  }

  /** A line is as old as its entry. Without history, each entry counts as a session. A disused file counts as older. */
  sessionsSince(node: Pick<Node, 'first' | 'last'>, entry: LogEntry | undefined): number {
    const { age } = (entry && this.notes.log.places.get(entry)) ?? this.ageOf(node);
    return Math.max(age ?? 0, this.entriesSince(entry)) + (this.isLive ? 0 : LEFT_FILE_SESSIONS);
  }

  entriesSince(entry: LogEntry | undefined): number {
    const { log } = this.notes;
    return entry ? log.places.size - 1 - rankIn(log, entry) : 0;
  }

  private isInLastEntry(node: Pick<Node, 'first'>): boolean {
    return this.spans.some(({ first, end }) => first <= node.first && node.first <= end);
  }

  /** Sessions are counted per file, so a disused file shows dates instead. */
  describe(age: Age): string | undefined {
    if (!this.isLive) return age.written === null ? undefined : `written ${age.written.slice(0, 10)}`;
    return age.age === null ? undefined : english(describeAge(age));
  }
}
