// All that a file of notes says beside its current lists, under its own headings: first what the last session wrote.
import { isOld, type Age } from '../../notes/history/ages';
import type { Node } from '../../notes/outline/node';
import type { Entry } from '../../notes/progress/entries';
import { isUnfinished, type Group, type Item } from '../../notes/progress/item';
import { ownLabelOf } from '../../notes/progress/own-lines';
import { isBatonsOwn } from '../../notes/progress/state';
import { isPlaceholder, sectionKindOf, type SectionKind } from '../../notes/vocabulary';
import { codeLines, leadOf, notePiece, NOUNS, sizesOf, titleOf, wordsOf } from './note-lines';
import { REST_RANK, type Source } from './note-lists';
import type { Piece } from './pack';
import { heading, safe } from './quote';

interface Scope {
  kind: SectionKind | undefined;
  entry: Entry | undefined;
  depth: number;
}

/** A node's pieces for each of the two parts. A heading may stand in both. */
interface Parts {
  fresh: Piece[];
  older: Piece[];
  /** That of the youngest line in `older`. */
  age: Age | undefined;
}

/** Baton's own record of the check and of git is given above, fresher, as measured fact. */
const RESTATED = new Set<string | undefined>(['check', 'changed', 'date']);
/** Among one session's lines, from 0 for the first to go in. Lists of files and commits are `other`. */
const DEMOTION: Partial<Record<SectionKind | 'note', number>> = { state: 0.1, done: 0.3, other: 0.5 };
const TOP_LINES = 25;
const WAITING = /[⏳⚠❗]|\b(?:TODO|pending|blocked|not yet|waiting (?:on|for)|workaround|known issue)\b|待|尚未/iu;
/** A change to one line of a block this short is understood only with the others. */
const SMALL_BLOCK = 15;
/** Further than this many lines from both ends of a file, an old line has no chance of room, and is only counted. */
const REACH = 2000;

export function restPieces(source: Source): Piece[] {
  const { notes, freshness } = source;
  const rest = new Rest(source);
  const { fresh, older } = rest.within(notes.outline.root, { kind: undefined, entry: undefined, depth: 0 });
  const label = freshness.hasHistory ? 'Written in the last session' : 'Newest entry';
  return [
    heading(`> ${label}:`, fresh),
    heading(`> ${fresh.length > 0 ? 'Earlier' : 'Other'} notes:`, older),
    ...rest.counted.values(),
  ];
}

class Rest {
  /** One piece for all the lines of a kind that are out of reach. */
  readonly counted = new Map<Piece['noun'], Piece>();
  private freshWithin = 0;
  /** By their first line. */
  private readonly items: (Item | undefined)[];
  private readonly groups: Map<Node, Group>;
  private readonly entries: Map<Node, Entry>;

  constructor(private readonly source: Source) {
    const { items, groups, log, outline } = source.notes;
    this.items = new Array<Item | undefined>(outline.lines.length);
    for (const item of items) this.items[item.node.first] = item;
    this.groups = new Map(groups.map((group) => [group.node, group]));
    this.entries = new Map(log.entries.map((entry) => [entry.node, entry]));
  }

  within(parent: Node, outer: Scope): Parts {
    const parts: Parts = { fresh: [], older: [], age: undefined };
    let table: Parts | undefined;
    let entry = outer.entry;
    for (const node of parent.children) {
      entry = this.entries.get(node) ?? (entry && node.first <= entry.end ? entry : outer.entry);
      if (this.isOutOfReach(node)) {
        this.count(node);
        continue;
      }
      if (node.type === 'code' && node.table) {
        table = { fresh: [], older: [], age: undefined };
        const header = `> ${safe(wordsOf(node), 200)}`;
        parts.fresh.push(heading(header, table.fresh));
        parts.older.push(heading(header, table.older));
        continue;
      }
      if (node.type !== 'row') table = undefined;
      const { fresh, older, age } = this.partsOf(node, { ...outer, entry });
      (table ?? parts).fresh.push(...fresh);
      (table ?? parts).older.push(...older);
      if (age && age.order >= (parts.age?.order ?? 0)) parts.age = age;
    }
    return parts;
  }

  private isOutOfReach({ first, end, table, type }: Node): boolean {
    const { notes, freshness } = this.source;
    if (first < REACH || end >= notes.outline.lines.length - REACH || (table && type === 'code')) return false;
    return this.freshWithin > REACH || !freshness.isFresh({ first, last: end }) || ++this.freshWithin > REACH;
  }

  private count(node: Node): void {
    const { notes, quoted } = this.source;
    if (node.type !== 'heading' && !quoted.has(node) && !isPlaceholder(node.raw)) {
      const item = this.items[node.first];
      const noun = item?.status === 'done' ? NOUNS.done : item && isUnfinished(item) ? NOUNS.superseded : NOUNS.other;
      const piece = this.counted.get(noun) ?? notePiece(notes.file, node.first, ['', ''], noun);
      piece.count = (piece.count ?? 0) + 1;
      this.counted.set(noun, piece);
    }
    for (const child of node.children) this.count(child);
  }

  private partsOf(node: Node, outer: Scope): Parts {
    const { notes, freshness, quoted } = this.source;
    if (node.type === 'code') return this.codeOf(node, outer);
    const item = this.items[node.first];
    const kind =
      this.groups.get(node)?.kind ?? (node.type === 'heading' ? sectionKindOf(node.raw) : undefined) ?? outer.kind;
    const scope = { ...outer, kind, depth: node.type === 'heading' ? 0 : outer.depth + 1 };
    const isLabel = node === item?.group?.node;
    if (quoted.has(node)) return this.within(node, { ...scope, depth: outer.depth });
    if (
      (outer.entry?.isOwn && RESTATED.has(ownLabelOf(node.raw))) ||
      (item?.kind === 'state' && isBatonsOwn(notes, item))
    ) {
      return { fresh: [], older: [], age: undefined };
    }
    const words: [string, string] = [leadOf(node, outer.depth), wordsOf(node)];
    if (kind === 'history' || (item && isUnfinished(item))) {
      const below = isLabel ? this.within(node, scope) : { fresh: [], older: [], age: undefined };
      return { ...below, older: [notePiece(notes.file, node.first, words, NOUNS.superseded), ...below.older] };
    }

    const parts = this.within(node, scope);
    const isFresh = freshness.isFresh(node);
    if (node === titleOf(notes) && !/\d/.test(node.raw)) return parts;
    // A heading is shown for what it holds. With nothing below it, it is news only if it is no empty section.
    const isHeading =
      (node.children.length > 0 && node.type === 'heading') || (this.groups.has(node) && !item && !node.field?.value);
    const saysSomething =
      !isHeading &&
      /[\p{L}\p{N}]/u.test(node.raw) &&
      (!isPlaceholder(node.raw) || (isFresh && freshness.hasHistory && node.raw.length > 12));
    const own = saysSomething ? this.claim(node, words, { ...scope, depth: outer.depth }, item) : undefined;
    const age = own && !isFresh ? freshness.ageOf(node) : parts.age;
    const above = (children: Piece[], note = ''): Piece[] =>
      children.length > 0 ? [{ full: () => `> ${words[0]}${safe(words[1], 200)}${note}`, children }] : [];
    const isDated = node.type === 'heading' && node.rank > 1 && (this.entries.has(node) || !outer.entry) && age;
    const ageNote = isDated && isOld(age) ? freshness.describe(age) : undefined;
    if (own) own.children = isFresh ? parts.fresh : parts.older;
    return {
      fresh: own && isFresh ? [own] : above(parts.fresh),
      older: own && !isFresh ? [own] : above(parts.older, ageNote && ` (${ageNote})`),
      age,
    };
  }

  private codeOf(node: Node, scope: Scope): Parts {
    const { notes, freshness, quoted } = this.source;
    const parts: Parts = { fresh: [], older: [], age: undefined };
    const isComment = /^\s*</.test(notes.outline.lines[node.first] ?? '');
    for (const { line, text } of quoted.has(node) ? [] : codeLines(notes, node)) {
      const span = node.last - node.first < SMALL_BLOCK ? node : { first: line, last: line };
      const isFresh = freshness.isFresh(span);
      if (isComment && !(isFresh && freshness.hasHistory)) continue;
      (isFresh ? parts.fresh : parts.older).push(this.claim(span, ['    ', text], scope, undefined, line));
      if (!isFresh) parts.age = freshness.ageOf(span);
    }
    return parts;
  }

  private claim(
    span: Pick<Node, 'first' | 'last'>,
    words: [string, string],
    { kind, entry, depth }: Scope,
    item: Item | undefined,
    codeLine?: number,
  ): Piece {
    const { notes, freshness, claims } = this.source;
    const isDone = item?.status === 'done';
    const piece = notePiece(notes.file, codeLine ?? span.first, words, isDone ? NOUNS.done : NOUNS.other);
    const within = (DEMOTION[isDone ? 'done' : (kind ?? 'note')] ?? 0.2) + Math.min(depth, 3) / 10;
    const isRule = kind === 'rules' && !isDone;
    const isPast = entry !== undefined || isDone;
    const sessions =
      Math.max(freshness.ageOf(span).age ?? 0, freshness.entriesSince(entry)) + (freshness.isLive ? 0 : 5);
    // The top of a file, and a line that says that something waits, stay of use for longer.
    const lasts = (!isPast && span.first < TOP_LINES) || (!isDone && WAITING.test(words[1].slice(0, 400)));
    // In a section, the latest of what is done stands last.
    const position = isDone && !entry ? -span.first / 1e7 : 0;
    claims.push({
      piece,
      sizes: sizesOf(words[1]),
      share: isRule ? 'rules' : isPast ? 'earlier' : 'standing',
      rank: REST_RANK + (lasts ? sessions / 4 : sessions) + within + position,
      freshRank: freshness.rankOf(span, entry, within),
    });
    return piece;
  }
}
