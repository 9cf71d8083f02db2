// The brief's lists of current items: which lists there are, how their items rank, and each file's part of them.
import { isOld } from '../../notes/history/ages';
import { isProperHeading, type Node } from '../../notes/outline/node';
import type { Current } from '../../notes/progress/current';
import { markOf } from '../../notes/progress/marks';
import type { Item } from '../../notes/progress/read';
import { youngest } from '../../notes/progress/timeline';
import type { Share } from '../pack';
import { codeParts, leadsIn, titleOf, wordsOf, type Excerpt, type NotesFile, type Noun, type Section } from './excerpt';

export interface List {
  label: string;
  share: Share;
  noun: Noun;
  /** The items of all files, in the order in which they are shown. */
  items: readonly Item[];
  /** The same items, the most important first. */
  ranked?: readonly Item[];
  /** The rank of the first item, if other lines use the same share. */
  firstRank?: number;
  showsAge?: 'always' | 'if old';
}

/** An older issue or step gets only leftover space, unless it is in a section outside the log. */
const FORGOTTEN_SESSIONS = 30;
const COMMAND =
  /`[^`]*\b(?:build|test|run|start|install|lint|deploy)\b[^`]*`|\b(?:command|run)\w*(?: \w+)?\W{0,3}[:：]/i;

export function listsOf({ goal, doing, next, stillOpen, issues, rules, lessons }: Current): List[] {
  const newest = issues.reduce((most, { order }) => Math.max(most, order), 0);
  const isCarried = ({ entry, order }: Item): boolean => entry !== undefined && order < newest;
  const remembered = issues.filter((issue) => !isForgotten(issue));
  const [known, carried] = [remembered.filter((issue) => !isCarried(issue)), remembered.filter(isCarried)];
  const ranked = known.toSorted((a, b) => b.order - a.order);
  return [
    { label: 'Goal', share: 'goal', noun: 'goal', items: goal },
    { label: 'In progress', share: 'doing', noun: 'step', items: doing, showsAge: 'if old' },
    { label: 'Next', share: 'next', noun: 'step', items: next, showsAge: 'always' },
    { label: 'Known issues', share: 'issues', noun: 'issue', items: known, ranked, showsAge: 'if old' },
    {
      label: 'Issues still open',
      share: 'issues',
      noun: 'issue',
      items: carried,
      firstRank: known.length,
      showsAge: 'always',
    },
    {
      label: 'Still open',
      share: 'stillOpen',
      noun: 'step',
      items: stillOpen.filter((step) => !isForgotten(step)),
      showsAge: 'always',
    },
    { label: 'Rules and how to run things', share: 'rules', noun: 'lesson', ...rankLasting(rules) },
    { label: 'Lessons and failed approaches', share: 'lessons', noun: 'lesson', ...rankLasting(lessons) },
    {
      label: 'Never closed',
      share: 'earlier',
      noun: 'old',
      items: [...stillOpen, ...issues].filter(isForgotten),
      firstRank: 1e6,
      showsAge: 'always',
    },
  ];
}

function isForgotten({ entry, group, age }: Item): boolean {
  const isInSection = !entry && (!group || isProperHeading(group.node));
  return !isInSection && (age ?? 0) > FORGOTTEN_SESSIONS;
}

/**
 * Items outside the log are there to be kept, so they rank first, starting with commands. Such a list has its basics at
 * the top and its newest items at the end, so its middle is dropped first.
 */
function rankLasting(items: readonly Item[]): Pick<List, 'items' | 'ranked'> {
  const kept = items.filter(({ entry }) => !entry);
  const logged = items
    .filter(({ entry }) => entry)
    .sort((a, b) => b.order - a.order || (b.entry?.node.first ?? 0) - (a.entry?.node.first ?? 0));
  const fromBothEnds = kept.flatMap((_, index) => kept.at(index % 2 ? -(index + 1) / 2 : index / 2) ?? []);
  const commands = new Set(fromBothEnds.filter(({ raw }) => COMMAND.test(raw.slice(0, 300))));
  return {
    items: [...kept, ...logged],
    ranked: [...commands, ...fromBothEnds.filter((item) => !commands.has(item)), ...logged],
  };
}

/** How many later items rank before an item's details. Finished details rank far lower. */
const DELAY = { ofLeadIn: 0.5, detail: 3.5, finished: 200 };
const FILLER = /\b(?:for|the|and|next|future|iterations?|sessions?|should|steps?|known|current|recommended)\b/g;

export function listSections(source: NotesFile, lists: readonly List[]): Section[] {
  const { notes, taken } = source;
  const own = lists.map(({ items }) => items.filter(({ file }) => file === notes.file));
  for (const items of own) for (const { node } of items) taken.add(node);
  const listed = new Set(taken);
  return lists.flatMap((list, index) => {
    const items = own[index] ?? [];
    const entries = new Set(items.map(({ entry }) => entry?.node));
    const groups = new Set(items.map(({ group }) => group?.node));
    const members = new Set(items.map(({ node }) => node));
    const isContext = (above: Node): boolean => {
      if (listed.has(above)) return members.has(above) && !groups.has(above);
      const holdsEntry = above.children.some((child) => entries.has(child));
      return (
        above !== titleOf(notes) && !entries.has(above) && !holdsEntry && !(groups.has(above) && isPlain(above.raw))
      );
    };
    return items.length > 0 ? [{ ...sectionOf(source, list, items), isContext, isLast: list.share === 'earlier' }] : [];
  });
}

function sectionOf(source: NotesFile, list: List, items: readonly Item[]): Omit<Section, 'isContext'> {
  const { freshness } = source;
  const ranks = new Map((list.ranked ?? list.items).map((item, rank) => [item, rank]));
  const newest = youngest(items);
  const showsAge = newest && (list.showsAge === 'always' || (list.showsAge && isOld(newest)));
  const isMixed = items.some((item) => (item.age ?? 0) - (newest?.age ?? 0) > 1);
  const age = showsAge ? freshness.describe(newest)?.replace(/^written/, isMixed ? 'updated' : '$&') : undefined;
  const label = age === undefined ? list.label : `${list.label} (${age})`;
  const excerpts = items.flatMap((item) => {
    const rank = ranks.get(item) ?? 0;
    const marker = list.share === 'next' ? `${rank + 1}. ` : item.node.table ? '' : '- ';
    const ownAge = list.showsAge && (item.age ?? 0) - (newest?.age ?? 0) > 1 ? freshness.describe(item) : undefined;
    return excerptsOf(source, list, item, ownAge === undefined ? marker : `${marker}(${ownAge}) `, rank);
  });
  const [first] = excerpts;
  const [only] = items;
  if (!first || !only || items.length > 1 || only.node.table || !standsAlone(only)) return { label, excerpts };
  // "Next session should: …" needs no second label.
  const isOwnLabel = isLabel(only) && list.share === 'next';
  const [lead, text] = isOwnLabel ? ['', only.node.raw] : [`${list.label}: `, first.text];
  return { label: undefined, excerpts: excerpts.with(0, { ...first, lead, text, age }) };
}

/** Whether the item is directly below a plain label, and so can be shown on the line of Baton's label. */
function standsAlone(item: Item): boolean {
  const { group, node } = item;
  if (group?.node.type === 'item' && group.node.indent > 0) return false;
  return isLabel(item) || (group !== undefined && group.node.children.includes(node) && isPlain(group.node.raw));
}

function excerptsOf(
  source: NotesFile,
  { label, share, noun, firstRank = 0 }: List,
  item: Item,
  lead: string,
  rank: number,
): Excerpt[] {
  const { notes, freshness, taken } = source;
  const excerpt = (node: Node, text: string, delay: number, line = node.first): Excerpt => ({
    node,
    line,
    lead: delay === 0 ? lead : undefined,
    text,
    noun: delay === 0 ? noun : 'other',
    share,
    rank: firstRank + rank + delay,
    freshRank: freshness.rankOf(node, item.entry, delay === 0 ? 0 : 0.2),
  });
  const details = (parent: Node, delay: number): Excerpt[] =>
    parent.children
      .filter((child) => !taken.has(child))
      .flatMap((child) => {
        taken.add(child);
        if (child.type === 'code') {
          return codeParts(notes, child).map(({ text, first }) => excerpt(child, text, delay, first));
        }
        const own = markOf(child) === 'done' ? DELAY.finished : delay;
        return [excerpt(child, wordsOf(child), own), ...details(child, own)];
      });

  const { node, raw } = item;
  // The list below a label contains more items of that label, not details of this item.
  if (isLabel(item)) return [excerpt(node, repeats(node.field?.label ?? '', label) ? raw : node.raw, 0)];
  return [
    excerpt(node, node.table ? wordsOf(node) : raw, 0),
    ...details(node, leadsIn(node) ? DELAY.ofLeadIn : DELAY.detail),
  ];
}

/** Whether the item is the value of a label, as in "Next: …". */
function isLabel({ node, group }: Item): boolean {
  return node === group?.node;
}

/** Whether a label has only words that Baton's own has. "Blockers" says more than "Known issues". */
function repeats(label: string, own: string): boolean {
  return keywordsOf(label, /\p{L}+/gu).every((word) => own.toLowerCase().includes(word) || /^[^ -~]{1,5}$/.test(word));
}

/** "Next steps" says no more than Baton's own label, unlike "Next, once the key arrives" or "Do not touch". */
function isPlain(label: string): boolean {
  const words = keywordsOf(label, /[\p{L}\p{N}']+/gu);
  return words.length <= 2 && !/\d|not|don|never|fail|dead|avoid|[^ -~]{6}|[不禁勿失]/.test(words.join(' '));
}

function keywordsOf(label: string, word: RegExp): string[] {
  return label.toLowerCase().replace(FILLER, '').match(word) ?? [];
}
