// One file's part of each list of current items, with each item's detail.
import { isOld } from '../../../notes/history/ages';
import type { Node } from '../../../notes/outline/node';
import { markOf } from '../../../notes/progress/marks';
import type { Item } from '../../../notes/progress/read';
import { youngest } from '../../../notes/progress/timeline';
import { codeParts, leadsIn, titleOf, wordsOf, type Excerpt, type Section, type Source } from './excerpt';
import type { List } from './lists';

/** An item's detail waits behind this many later items. What is finished of it waits behind many more. */
const DELAY = { ofLeadIn: 0.5, detail: 3.5, finished: 200 };
const FILLER = /\b(?:for|the|and|next|future|iterations?|sessions?|should|steps?|known|current|recommended)\b/g;

export function listSections(source: Source, lists: readonly List[]): Section[] {
  const { notes, taken } = source;
  const own = lists.map(({ items }) => items.filter(({ file }) => file === notes.file));
  for (const items of own) for (const { node } of items) taken.add(node);
  const listed = new Set(taken);
  return lists.flatMap((list, index) => {
    const items = own[index] ?? [];
    const [entries, groups] = [
      new Set(items.map(({ entry }) => entry?.node)),
      new Set(items.map(({ group }) => group?.node)),
    ];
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

function sectionOf(source: Source, list: List, items: readonly Item[]): Omit<Section, 'isContext'> {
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

/** No heading or outer list item stands between it and a label that says nothing more. */
function standsAlone(item: Item): boolean {
  const { group, node } = item;
  if (group?.node.type === 'item' && group.node.indent > 0) return false;
  return isLabel(item) || (group !== undefined && group.node.children.includes(node) && isPlain(group.node.raw));
}

function excerptsOf(
  source: Source,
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
  // The list below a label is the label's other items, not this one's detail.
  if (isLabel(item)) return [excerpt(node, repeats(node.field?.label ?? '', label) ? raw : node.raw, 0)];
  return [
    excerpt(node, node.table ? wordsOf(node) : raw, 0),
    ...details(node, leadsIn(node) ? DELAY.ofLeadIn : DELAY.detail),
  ];
}

/** It is the value of a label, as in "Next: …". */
function isLabel({ node, group }: Item): boolean {
  return node === group?.node;
}

/** Whether a label has only words that Baton's own has. "Blockers" says more than "Known issues". */
function repeats(label: string, own: string): boolean {
  const words =
    label
      .toLowerCase()
      .replace(FILLER, '')
      .match(/\p{L}+/gu) ?? [];
  return words.every((word) => own.toLowerCase().includes(word) || /^[^ -~]{1,5}$/.test(word));
}

/** "Next steps" says no more than Baton's own label, unlike "Next, once the key arrives" or "Do not touch". */
function isPlain(label: string): boolean {
  const words = (
    label
      .toLowerCase()
      .replace(FILLER, '')
      .match(/[\p{L}\p{N}']+/gu) ?? []
  ).join(' ');
  return words.split(' ').length <= 2 && !/\d|not|don|never|fail|dead|avoid|[^ -~]{6}|[不禁勿失]/.test(words);
}
