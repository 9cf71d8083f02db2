// The rest of a file of notes, apart from its current lists: what the last session wrote, then what is older.
import type { Node } from '../../notes/outline/node';
import type { LogEntry } from '../../notes/progress/entries';
import { batonLabelOf } from '../../notes/progress/handoff-records';
import { isUnfinished, pastKindOf, type Group, type Item } from '../../notes/progress/item';
import { isWrittenByBaton } from '../../notes/progress/state';
import { isPlaceholder, sectionKindOf, type SectionKind } from '../../notes/vocabulary';
import { codeParts, leadsIn, omitLine, titleOf, wordsOf, type Excerpt, type NotesFile, type Section } from './excerpt';

interface Scope {
  kind: SectionKind | undefined;
  entry: LogEntry | undefined;
  depth: number;
  /** The node is shown with the last session's lines, even if it is older. */
  isWithFresh: boolean;
}

interface Part extends Pick<Node, 'first' | 'last'> {
  text: string;
}

/** Baton's own lines about the check and git are skipped, since the brief's facts are newer. */
const RESTATED = new Set<string | undefined>(['check', 'changed', 'date', 'earlierState']);
/** The order among one session's lines, from 0 to 1. Lists of files and commits are `other`. */
const WITHIN_SESSION: Partial<Record<SectionKind, number>> = { state: 0.1, done: 0.3, other: 0.5 };
/** Lines at the top of a file, warnings and pending items stay relevant this many times as long. */
const LASTING_FACTOR = 4;
const TOP_LINES = 25;
const WARNS = /[⚠❗]|\b(?:workaround|known issue)\b/iu;
/** Pending items. In a log entry they were true only on that day, so they count only outside the log. */
const WAITS = /⏳|\b(?:TODO|pending|blocked|not yet|waiting (?:on|for))\b|待|尚未/iu;
/** An older line that is shown with the last session's lines ranks after all of them. */
const BESIDE_FRESH = 1000;
/** No brief has room for more entries, so the lines of earlier ones are only counted. */
const MAX_ENTRIES = 200;

export function restSections(source: NotesFile): Section[] {
  const excerpts = new RestCollector(source).excerpts();
  const fresh = excerpts.filter(({ freshRank }) => freshRank !== undefined);
  const older = excerpts.filter(({ freshRank }) => freshRank === undefined);
  const title = titleOf(source.notes);
  const isContext = (above: Node): boolean => (above === title ? /\d/.test(above.raw) : !source.taken.has(above));
  return [
    { label: freshLabel(source, fresh), excerpts: fresh, isContext },
    { label: fresh.length > 0 ? 'Earlier notes' : 'Other notes', excerpts: older, isContext, isDated: true },
  ];
}

function freshLabel({ freshness }: NotesFile, excerpts: readonly Excerpt[]): string {
  if (!freshness.hasHistory) return 'Newest entry';
  const isMixed = excerpts.some(({ node }) => freshness.ageOf(node).age !== 0);
  return isMixed ? 'Latest notes' : 'Written in the last session';
}

class RestCollector {
  private readonly found: Excerpt[] = [];
  private readonly items = new Map<Node, Item>();
  private readonly groups = new Map<Node, Group>();
  private readonly entries = new Map<Node, LogEntry>();

  constructor(private readonly source: NotesFile) {
    const { items, groups, log } = source.notes;
    for (const entry of log.entries) this.entries.set(entry.node, entry);
    const far = new Set(log.entries.filter((entry) => this.isFar(entry)));
    for (const group of groups) if (!group.entry || !far.has(group.entry)) this.groups.set(group.node, group);
    for (const item of items) {
      if (!item.entry || !far.has(item.entry)) this.items.set(item.node, item);
      else if (!source.taken.has(item.node)) omitLine(source, pastKindOf(item), item.node.first);
    }
  }

  excerpts(): Excerpt[] {
    this.walk(this.source.notes.outline.root, { kind: undefined, entry: undefined, depth: 0, isWithFresh: false });
    return this.found;
  }

  private isFar(entry: LogEntry): boolean {
    const { freshness } = this.source;
    return (
      freshness.entriesSince(entry) > MAX_ENTRIES && !freshness.isFresh({ first: entry.node.first, last: entry.end })
    );
  }

  private walk(parent: Node, outer: Scope): void {
    let { entry } = outer;
    for (const node of parent.children) {
      entry = this.entries.get(node) ?? (entry && node.first <= entry.end ? entry : outer.entry);
      if (entry === outer.entry || !entry || !this.isFar(entry)) this.visit(node, { ...outer, entry });
    }
  }

  private visit(node: Node, outer: Scope): void {
    const { notes, taken } = this.source;
    const [item, group] = [this.items.get(node), this.groups.get(node)];
    const kind = group?.kind ?? (node.type === 'heading' ? sectionKindOf(node.raw) : undefined) ?? outer.kind;
    const isWithFresh = outer.entry
      ? this.source.freshness.isLatest(outer.entry)
      : node.type === 'heading'
        ? this.isMostlyFresh(node)
        : outer.isWithFresh;
    const own = { ...outer, kind, isWithFresh };
    if (taken.has(node)) {
      this.walk(node, own);
      return;
    }
    if (node.type === 'code') {
      this.addCode(node, own);
      return;
    }
    if (outer.entry?.isOwn && RESTATED.has(batonLabelOf(node.raw))) return;
    if (item?.kind === 'state' && isWrittenByBaton(notes, item)) return;
    if (kind === 'history' || (item && (isUnfinished(item) || item.kind === 'lesson'))) {
      omitLine(this.source, 'superseded', node.first);
      // The list below a label contains more items of that label, not details of this item.
      if (group && item) this.walk(node, own);
      return;
    }
    if (this.saysSomething(node, item, group)) {
      this.add(node, { first: node.first, last: node.last, text: wordsOf(node) }, own, item);
    }
    this.walk(node, { ...own, depth: node.type === 'heading' ? 0 : outer.depth + 1 });
  }

  /** A heading or a bare label is shown only above its content. A template's placeholder is not shown. */
  private saysSomething(node: Node, item: Item | undefined, group: Group | undefined): boolean {
    const { freshness, notes } = this.source;
    const isBareLabel = group && !item && !node.field?.value;
    if ((node.type === 'heading' && node.children.length > 0) || leadsIn(node) || isBareLabel) return false;
    if (item) return true;
    if (node === titleOf(notes) || !/[\p{L}\p{N}]/u.test(node.raw)) return false;
    return !isPlaceholder(node.raw) || (freshness.hasHistory && freshness.isFresh(node) && node.raw.length > 12);
  }

  private addCode(node: Node, scope: Scope): void {
    const { notes } = this.source;
    const isComment = /^\s*</.test(notes.outline.lines[node.first] ?? '');
    for (const part of isComment ? [] : codeParts(notes, node)) this.add(node, part, scope, undefined);
  }

  private add(node: Node, part: Part, { kind, entry, depth, isWithFresh }: Scope, item: Item | undefined): void {
    const { freshness } = this.source;
    const { first: line, text } = part;
    const isDone = item?.status === 'done';
    const isPast = isDone || entry !== undefined;
    const within = (WITHIN_SESSION[isDone ? 'done' : (kind ?? 'goal')] ?? 0.2) + Math.min(depth, 3) / 10;
    const start = text.slice(0, 400);
    const lasts = !isDone && (WARNS.test(start) || (!entry && (line < TOP_LINES || WAITS.test(start))));
    // In a section, the most recently finished item comes last.
    const position = isDone && !entry ? -line / 1e7 : 0;
    this.found.push({
      node,
      line,
      lead: undefined,
      text,
      noun: isDone ? 'done' : 'other',
      share: kind === 'rules' && !isDone ? 'rules' : isPast ? 'earlier' : 'general',
      rank: freshness.sessionsSince(part, entry) / (lasts ? LASTING_FACTOR : 1) + within + position,
      freshRank: freshness.rankOf(part, entry, within) ?? (isWithFresh ? BESIDE_FRESH + within : undefined),
    });
  }

  /** A section that was mostly written in the last session is kept in one piece. */
  private isMostlyFresh({ children }: Node): boolean {
    const lines = children.filter(({ type }) => type !== 'heading');
    return lines.length > 0 && lines.filter((line) => this.source.freshness.isFresh(line)).length * 2 >= lines.length;
  }
}
