// Merges progress notes. The blocks are merged first. That alone is wrong where a step has moved, or where each entry
// of a log has its own copy of the steps, so the result is read, and edited until each item has its merged state.
import { groupBy } from '../../base/aggregate';
import { splitLines } from '../../base/text';
import { matchKey } from '../outline/inline';
import { spliceLines } from '../outline/splice';
import { ProgressEdit } from '../progress/edit';
import type { LogEntry } from '../progress/entries';
import type { Item } from '../progress/item';
import { copyOf, removeItem } from '../progress/lists';
import { isStruck } from '../progress/marks';
import { readProgress, type Progress } from '../progress/read';
import { coverage, similarity } from '../progress/similarity';
import { wordingOf } from '../wording';
import { bestPairs } from './align';
import { gistOf, keyOfWords, notesTree } from './blocks';
import { mergeOutlines, type OutlineOptions } from './outline';
import { changedSide, mapVersions, SIDES, type Versions } from './versions';

export function mergeNotes(file: string, texts: Versions<string>, options: OutlineOptions, now: Date): string {
  const reworded = withSameWording(file, texts);
  const notes = mapVersions(reworded, (text) => readProgress(file, text));
  const trees = mapVersions(notes, (progress, name) => notesTree(progress, reworded[name]));
  const edit = new ProgressEdit(file, mergeOutlines(trees, options), now);
  const fates = fatesOf(notes, new Set(options.arbiter.overruled.map(keyOfWords)));
  const joinsLogs =
    SIDES.every((side) => hasNewEntry(notes[side], notes.base)) &&
    SIDES.some((side) => openIn(notes[side]).some(({ entry }) => entry));
  if (joinsLogs) openMergeEntry(edit);
  removeClosed(edit, fates);
  restoreOpen(edit, fates, joinsLogs);
  removeRepeats(edit, notes);
  return edit.text;
}

const OPEN_LISTS = ['doing', 'next', 'issues'] as const;

/** If the sides have changed an item in different ways, the earlier state here wins. */
const STATES = ['done', ...OPEN_LISTS, 'absent'] as const;

type State = (typeof STATES)[number];

/** An item's state after the merge, and a version of it that is in that state. */
interface Fate {
  state: State;
  source: { item: Item; progress: Progress } | undefined;
}

function keyOfItem({ text }: Item): string {
  return matchKey(text);
}

function openIn({ doing, next, stillOpen, issues }: Progress): Item[] {
  return [...doing, ...next, ...stillOpen, ...issues];
}

function stateOf({ kind, status }: Item): State {
  if (status === 'done') return 'done';
  return kind === 'issue' ? 'issues' : status === 'doing' ? 'doing' : 'next';
}

/** A step that is open again counts as open. */
function itemsByKey(progress: Progress): Map<string, Item[]> {
  return groupBy([...openIn(progress), ...progress.done], keyOfItem);
}

function fatesOf(notes: Versions<Progress>, overruled: ReadonlySet<string>): Map<string, Fate> {
  const items = mapVersions(notes, itemsByKey);
  const keys = new Set([...items.ours.keys(), ...items.theirs.keys(), ...items.base.keys()]);
  const fates = [...keys]
    .filter((key) => !overruled.has(key))
    .map((key): [string, Fate] => {
      const own = mapVersions(items, (all) => all.get(key)?.[0]);
      const states = mapVersions(own, (item) => (item ? stateOf(item) : 'absent'));
      const side =
        changedSide(states) ?? (STATES.indexOf(states.ours) < STATES.indexOf(states.theirs) ? 'ours' : 'theirs');
      const item = own[side];
      return [key, { state: states[side], source: item && { item, progress: notes[side] } }];
    });
  return new Map(fates);
}

function hasNewEntry({ log }: Progress, base: Progress): boolean {
  const count = (entries: readonly LogEntry[]): number =>
    entries.filter(({ node }) => node.raw === log.newest?.node.raw).length;
  return count(log.entries) > count(base.log.entries);
}

/** Only the newest entry says what is next, and history may find either side's newer, so a new entry joins the two. */
function openMergeEntry(edit: ProgressEdit): void {
  const title = wordingOf(edit.progress.language)('merged');
  // The number keeps the title distinct, so that history dates the entry by this merge.
  const earlier = edit.progress.log.entries.filter(({ node }) => node.raw.includes(title)).length;
  edit.openEntry('merged', [], earlier === 0 ? '' : ` (${earlier + 1})`);
}

function removeClosed(edit: ProgressEdit, fates: ReadonlyMap<string, Fate>): void {
  for (const [key, items] of groupBy(openIn(edit.progress), keyOfItem)) {
    const fate = fates.get(key);
    const [first] = items;
    // An issue and a step can have the same words.
    const isListed = (item: Item): boolean =>
      stateOf(item) === fate?.state || (item.kind === 'issue' && OPEN_LISTS.some((list) => list === fate?.state));
    if (!fate || !first || items.every(isListed)) continue;
    const { details } = copyOf(edit.progress, first);
    edit.apply({ drop: [first.raw] });
    if (fate.state === 'done' && !first.node.table) keepDetails(edit, key, details);
  }
}

/** One side may have added to a step that the other has finished. */
function keepDetails(edit: ProgressEdit, key: string, details: readonly string[]): void {
  const done = edit.progress.done.findLast((item) => keyOfItem(item) === key);
  if (done?.node.type !== 'item') return;
  const known = copyOf(edit.progress, done).details;
  const indent = done.node.marker.replace(/\S/g, ' ').padEnd(2);
  const added = details.filter((line) => !known.includes(line)).map((line) => indent + line);
  if (added.length > 0) edit.replace(spliceLines(edit.text, done.node.end + 1, 0, added));
}

/** With `joinsLogs`, the newest entry gets every item that a side had in its own newest entry. */
function restoreOpen(edit: ProgressEdit, fates: ReadonlyMap<string, Fate>, joinsLogs: boolean): void {
  for (const list of OPEN_LISTS) {
    const wanted = [...fates].filter(([, { state }]) => state === list);
    // A next step is added at the top.
    for (const [key, { source }] of list === 'next' ? wanted.reverse() : wanted) {
      if (!source?.progress[list].includes(source.item)) continue;
      const { item, progress } = source;
      const mustBeNewest =
        joinsLogs && item.entry !== undefined && (list !== 'issues' || item.entry === progress.log.newest);
      const isShown = (other: Item): boolean =>
        keyOfItem(other) === key && (!mustBeNewest || !other.entry || other.entry === edit.progress.log.newest);
      if (openIn(edit.progress).some(isShown)) continue;
      // The other side's additions can end a list under a loose label, and leave the item outside it.
      const stray = edit.progress.items.find(
        (other) => other.kind === 'note' && !other.entry && keyOfItem(other) === key,
      );
      if (stray) edit.replace(removeItem(edit.text, edit.progress, stray));
      edit.add(list, copyOf(progress, item));
    }
  }
}

/** Both sides may have added or finished the same item, each in its own entry or list. */
function removeRepeats(edit: ProgressEdit, notes: Versions<Progress>): void {
  // A line that is struck out may say that the item was dropped.
  const byKey = (items: Item[]): Map<string, Item[]> =>
    groupBy(items, (item) => `${String(isStruck(item.raw))} ${gistOf(item.raw)}`);
  const detailsOf = (item: Item): string[] => copyOf(edit.progress, item).details;
  const addsNothing = (item: Item, first: Item): boolean =>
    item.node !== item.entry?.node && detailsOf(item).every((line) => detailsOf(first).includes(line));
  for (const list of ['done', 'lessons', ...OPEN_LISTS] as const) {
    const sides = SIDES.map((side) => byKey(notes[side][list]));
    const surplus = (): Item | undefined =>
      [...byKey(edit.progress[list])]
        .filter(([key, items]) => items.length > 1 && sides.every((side) => side.get(key)?.length === 1))
        .flatMap(([, [first, ...rest]]) => rest.filter((item) => first && addsNothing(item, first)))[0];
    for (let item = surplus(); item; item = surplus()) edit.replace(removeItem(edit.text, edit.progress, item));
  }
}

/** Gives a step that one side has reworded its new words in all versions, so that the other side can have finished it. */
function withSameWording(file: string, texts: Versions<string>): Versions<string> {
  const notes = mapVersions(texts, (text) => readProgress(file, text));
  const keys = mapVersions(notes, ({ items }) => new Set(items.map(keyOfItem)));
  const rewordings = SIDES.flatMap((side) => {
    const other = side === 'ours' ? 'theirs' : 'ours';
    const lost = openIn(notes.base).filter(
      (item) => !keys[side].has(keyOfItem(item)) && keys[other].has(keyOfItem(item)),
    );
    const added = openIn(notes[side]).filter(
      (item) => !keys.base.has(keyOfItem(item)) && !keys[other].has(keyOfItem(item)),
    );
    // A similar step may be other work, which must not count as finished. So every word has to be kept.
    return [
      ...bestPairs(lost, added, (old, now) =>
        coverage(old.text, now.text) === 1 ? similarity(old.text, now.text) : 0,
      ),
    ];
  });
  const newWords = new Map(
    rewordings.map(([old, now]) => [keyOfItem(old), { from: unmarked(old), to: unmarked(now) }]),
  );
  return mapVersions(notes, ({ items }, name) => {
    const lines = splitLines(texts[name]);
    for (const item of items) {
      const [words, line] = [newWords.get(keyOfItem(item)), lines[item.node.first]];
      if (words !== undefined && line !== undefined && !isStruck(item.raw)) {
        lines[item.node.first] = line.replace(item.raw, () => item.raw.replace(words.from, () => words.to));
      }
    }
    return lines.join('');
  });
}

/** An item's words without a mark of its state, such as “⬜”, which each version keeps for itself. */
function unmarked({ raw }: Item): string {
  return raw.replace(/^[\p{So}\p{Variation_Selector}\s]+|[\p{So}\p{Variation_Selector}\s]+$/gu, '');
}
