// The lists of what is current in one file of notes: its goal, steps, issues, rules and lessons.
import { isOld } from '../../notes/history/ages';
import type { Node } from '../../notes/outline/node';
import type { Current } from '../../notes/progress/current';
import { isUnfinished } from '../../notes/progress/item';
import type { Item, Notes } from '../../notes/progress/read';
import { youngest as youngestOf } from '../../notes/progress/timeline';
import type { Freshness } from './freshness';
import { ancestorsOf, codeLines, leadOf, notePiece, NOUNS, sizesOf, titleOf, wordsOf } from './note-lines';
import type { Piece } from './pack';
import { heading, safe, shortenStep } from './quote';
import type { Share, Sizes } from './shares';

/** A piece that waits for its place in a queue. */
export interface Claim {
  piece: Piece;
  sizes: Sizes;
  share: Share;
  /** The lowest goes first. */
  rank: number;
  /** Its rank among what the last session wrote. Undefined if it is older. */
  freshRank: number | undefined;
}

/** The lists' ranks are below this one, and those of all other lines above it. */
export const REST_RANK = 1e8;

export interface Source {
  notes: Notes;
  freshness: Freshness;
  claims: Claim[];
  /** The nodes that have a piece by now. */
  quoted: Set<Node>;
}

interface List {
  label: string;
  share: Share;
  noun: Piece['noun'];
  /** Of all files, in the order in which they are shown. */
  items: readonly Item[];
  /** The same, the most important first. */
  ranked?: readonly Item[];
  isNumbered?: boolean;
  isDated?: 'always' | 'if old';
}

const FILLER = /\b(?:for|the|and|next|future|iterations?|sessions?|should|steps?|known|current|recommended)\b/g;
const COMMAND = /`[^`]*\b(?:build|test|run|start|install|lint|deploy)\b[^`]*`|\b(?:command|run)\w*( \w+)?\W*[:：]/i;
/** An issue or a step of an old entry waits with the other old lines. */
const DEMOTED_SESSIONS = 20;
/** More could never fit, so the others get no heading and no detail. */
const MOST_ITEMS = 200;
/** An item's detail waits behind this many later items. What is finished of it waits behind them all. */
const DETAIL_DELAY = 3;

export function listsOf({ goal, doing, next, stillOpen, issues, rules, lessons }: Current): List[] {
  const youngest = issues.reduce((most, { order }) => Math.max(most, order), 0);
  const isCarried = (item: Item): boolean => item.entry !== undefined && (item.age ?? 0) > 0 && item.order < youngest;
  const known = issues.filter((item) => !isCarried(item));
  // What stands outside the log was put there to be kept. After that, the newest is the likeliest to matter.
  const keptFirst = (items: readonly Item[]): Item[] => [
    ...items.filter(({ entry }) => !entry),
    ...items
      .filter(({ entry }) => entry)
      .sort((a, b) => b.order - a.order || (a.entry === b.entry ? 0 : b.line - a.line)),
  ];
  return [
    { label: 'Goal', share: 'goal', noun: NOUNS.goal, items: goal },
    { label: 'In progress', share: 'doing', noun: NOUNS.step, items: doing, isDated: 'if old' },
    { label: 'Next', share: 'next', noun: NOUNS.step, items: next, isNumbered: true, isDated: 'always' },
    {
      label: 'Known issues',
      share: 'issues',
      noun: NOUNS.issue,
      items: known,
      ranked: known.toSorted((a, b) => b.order - a.order),
      isDated: 'if old',
    },
    {
      label: 'Issues still open',
      share: 'issues',
      noun: NOUNS.issue,
      items: issues.filter(isCarried),
      isDated: 'always',
    },
    { label: 'Still open', share: 'stillOpen', noun: NOUNS.step, items: stillOpen, isDated: 'always' },
    {
      label: 'Rules and how to run things',
      share: 'rules',
      noun: NOUNS.lesson,
      items: keptFirst(rules),
      ranked: rankLessons(keptFirst(rules)),
    },
    {
      label: 'Lessons and failed approaches',
      share: 'lessons',
      noun: NOUNS.lesson,
      items: keptFirst(lessons),
      ranked: rankLessons(keptFirst(lessons)),
    },
  ];
}

/** How to run things comes first. A kept list has its basics at the top and its news at the end, so a cut takes its middle. */
function rankLessons(items: readonly Item[]): Item[] {
  const kept = items.filter(({ entry }) => !entry);
  const fromBothEnds = kept
    .map((_, index) => kept.at(index % 2 ? -(index + 1) / 2 : index / 2))
    .filter((item) => item !== undefined);
  const isCommand = ({ raw }: Item): boolean => COMMAND.test(raw.slice(0, 300));
  return [
    ...fromBothEnds.filter(isCommand),
    ...fromBothEnds.filter((item) => !isCommand(item)),
    ...items.filter(({ entry }) => entry),
  ];
}

export function listPieces(source: Source, lists: readonly List[]): Piece[] {
  const own = lists.map(({ items }) => items.filter(({ file }) => file === source.notes.file));
  for (const { node } of own.flat()) source.quoted.add(node);
  return lists.flatMap((list, index) => listPiece(source, list, own[index] ?? [], index * 1e6) ?? []);
}

function listPiece(source: Source, list: List, items: readonly Item[], firstRank: number): Piece | undefined {
  const [first] = items;
  if (!first) return undefined;
  const ranks = new Map((list.ranked ?? list.items).map((item, rank) => [item, rank]));
  const youngest = youngestOf(items) ?? first;
  const age =
    list.isDated === 'always' || (list.isDated && isOld(youngest)) ? source.freshness.describe(youngest) : undefined;
  const label = age === undefined ? list.label : `${list.label} (${age})`;

  const top = heading(`> ${label}:`, []);
  let open: { context: string; piece: Piece }[] = [];
  for (const item of items) {
    const rank = ranks.get(item) ?? 0;
    const contexts = rank < MOST_ITEMS ? contextOf(source, item) : [];
    const isAlone = items.length === 1 && contexts.length === 0;
    const lead = isAlone ? `${label}: ` : list.isNumbered ? `${rank + 1}. ` : item.node.table ? '' : '- ';
    const isOlder = list.isDated && (item.age ?? 0) - (youngest.age ?? 0) > 1;
    if (isAlone && isLabel(item) && list.share === 'next') {
      // "Next session should: …" needs no second label.
      return itemPiece(
        source,
        list,
        item,
        ['', age === undefined ? item.node.raw : `${item.node.raw} (${age})`],
        firstRank + rank,
      );
    }
    const piece = itemPiece(
      source,
      list,
      item,
      [lead + (isOlder ? `(${source.freshness.describe(item) ?? 'older'}) ` : ''), textOf(item)],
      firstRank + rank,
    );
    if (isAlone) return piece;
    const shared = open.findIndex(({ context }, depth) => context !== contexts[depth]);
    open = open.slice(0, shared < 0 ? open.length : shared);
    for (const context of contexts.slice(open.length)) {
      const inner = heading(`> ${context}`, []);
      (open.at(-1)?.piece ?? top).children?.push(inner);
      open.push({ context, piece: inner });
    }
    (open.at(-1)?.piece ?? top).children?.push(piece);
  }
  return top;
}

/** The headings above an item that say more than its list's label does, and its table's header. */
function contextOf({ notes, quoted }: Source, { node, group, entry }: Item): string[] {
  const path = ancestorsOf(notes, node);
  const telling = path.slice(entry ? path.indexOf(entry.node) + 1 : 0).filter((above) => {
    if (quoted.has(above) || above === titleOf(notes)) return false;
    return above !== group?.node || !isPlainLabel(above.raw);
  });
  return [
    ...telling.slice(-2).map((above) => leadOf(above, 0) + safe(wordsOf(above), 160)),
    ...(node.table?.header.length ? [safe(`| ${node.table.header.join(' | ')} |`, 200)] : []),
  ];
}

/** "Next steps" says nothing new, unlike "Next, once the key arrives" or "Do not touch". */
function isPlainLabel(label: string): boolean {
  const words =
    label
      .toLowerCase()
      .replace(FILLER, '')
      .match(/[\p{L}\p{N}']+/gu) ?? [];
  return (
    words.length <= 2 &&
    words.join('').length <= 22 &&
    !/\d|not|don|never|fail|dead|avoid|[^ -~]{6}|[不禁勿失]/.test(words.join(' '))
  );
}

function itemPiece(source: Source, { share, noun }: List, item: Item, words: [string, string], rank: number): Piece {
  const { notes, freshness, claims, quoted } = source;
  const isDemoted =
    isUnfinished(item) && item.entry !== undefined && share !== 'next' && (item.age ?? 0) > DEMOTED_SESSIONS;
  const claim = (span: Pick<Node, 'first' | 'last'>, words: [string, string], delay: number): Piece => {
    const piece = notePiece(
      notes.file,
      span.first,
      words,
      delay === 0 ? noun : NOUNS.other,
      item.kind === 'step' ? shortenStep : safe,
    );
    const place = isDemoted
      ? { share: 'earlier' as const, rank: REST_RANK + (item.age ?? 0) / 4 }
      : { share, rank: rank + delay };
    claims.push({
      piece,
      sizes: sizesOf(words[1]),
      ...place,
      freshRank: freshness.rankOf(span, item.entry, delay > 0 ? 0.2 : 0),
    });
    return piece;
  };
  const details = (parent: Node, depth: number, delay: number): Piece[] =>
    parent.children
      .filter((child) => !quoted.has(child))
      .flatMap((child) => {
        quoted.add(child);
        if (child.type === 'code') {
          return codeLines(notes, child).map(({ line, text }) =>
            claim({ first: line, last: line }, ['    ', text], delay),
          );
        }
        const own = child.box?.toLowerCase() === 'x' || /^(?:✅|~~)/.test(child.raw) ? MOST_ITEMS : delay;
        return claimWithin(child, depth, own);
      });
  const claimWithin = (child: Node, depth: number, delay: number): Piece => {
    const piece = claim(child, [leadOf(child, depth), wordsOf(child)], delay);
    piece.children = details(child, depth + 1, delay);
    return piece;
  };

  const piece = claim(item.node, words, 0);
  // The list below a label is the label's other items, not this one's detail.
  if (!isLabel(item)) piece.children = details(item.node, 1, DETAIL_DELAY + 0.5);
  return piece;
}

/** It is the value of a label, as in "Next: …". */
function isLabel({ node, group }: Item): boolean {
  return node === group?.node;
}

function textOf(item: Item): string {
  const { node, raw } = item;
  return node.table ? wordsOf(node) : isLabel(item) && !isPlainLabel(node.field?.label ?? '') ? node.raw : raw;
}
