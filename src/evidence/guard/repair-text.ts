// Rewrites a feature list's text to restore the baseline's entries, with their order and wording. Everything else is
// preserved: added entries, notes, passes, comments and layout.
import type { Node } from 'jsonc-parser';
import { DEFAULT_FORMATTING } from '../../base/formatting';
import { endOf, valueOf } from '../../base/json-layout';
import { appendChild, membersOf, parseJsonc, removeChild } from '../../base/jsonc';
import { lineEndOf } from '../../base/text';
import { findProperty, KEYS, type FeatureEntry } from '../../notes/features/read';
import { findChanges, matchEntries, type ListChange, type Violation } from './compare';
import type { ListVersion } from './version';

interface Repair {
  old: ListVersion;
  now: ListVersion;
  /** Each baseline entry and its current version, by the baseline's node. */
  entries: Map<Node, { old: FeatureEntry; now: FeatureEntry | undefined }>;
  /** Maps a current entry's node to its node in the baseline. */
  origins: Map<Node, Node>;
  /** The baseline's nodes that are entries or contain entries. */
  ancestors: Set<Node>;
  /** The changes to undo, by the entry's current node. */
  undone: Map<Node, ListChange<FeatureEntry>[]>;
  /** The baseline's entries that stay deleted, or stay where they were moved. */
  released: Set<Node>;
}

/** Undoes all changes except those for which `isSpared` returns true. */
export function repairListText(
  old: ListVersion,
  now: ListVersion,
  isSpared: (change: ListChange<FeatureEntry>) => boolean = () => false,
): string {
  if (!old.container) return now.text;
  const undone: Repair['undone'] = new Map();
  const released = new Set<Node>();
  for (const change of findChanges(old.items, now.items)) {
    if (isSpared(change)) {
      if (!change.now || change.follows !== undefined) released.add(change.old.node);
    } else if (change.now) undone.set(change.now.node, [...(undone.get(change.now.node) ?? []), change]);
  }
  const matches = matchEntries(old.items, now.items);
  const held = old.items.filter(({ node }) => !released.has(node));
  const repair: Repair = {
    old,
    now: now.container ? now : old,
    entries: new Map(held.map((entry) => [entry.node, { old: entry, now: matches.get(entry) }])),
    origins: new Map(
      [...matches].filter(([{ node }]) => !released.has(node)).map(([before, after]) => [after.node, before.node]),
    ),
    ancestors: new Set(held.flatMap(({ node }) => selfAndAncestors(node))),
    undone,
    released,
  };
  if (!now.container && released.size === 0) return old.text;
  return splice(repair.now.text, now.container ?? old.container, repairNode(repair, old.container, now.container));
}

/** The repaired text of one node, which may be missing from either version. */
function repairNode(repair: Repair, old: Node | undefined, now: Node | undefined): string {
  const entry = old && repair.entries.get(old);
  if (entry) return entry.now ? repairEntry(repair, entry.now.node) : oldText(repair, entry.old.node);
  if (now && repair.undone.has(now)) return repairEntry(repair, now);
  const frame = now ?? old;
  if (!frame) return '';
  const source = now ? repair.now.text : repair.old.text;
  const written = (from: number, to: number): string => withLineEnds(repair, source.slice(from, to), !now);
  if (frame.type === 'property') {
    const value = frame.children?.[1] ?? frame;
    return written(frame.offset, value.offset) + repairNode(repair, old?.children?.[1], now?.children?.[1]);
  }
  if (frame.type !== 'array' && frame.type !== 'object') return written(frame.offset, endOf(frame));

  const slots = frame.children ?? [];
  const contents = now
    ? arrange(repair, old, now)
    : slots.map((child) => (repair.released.has(valueOf(child)) ? [] : [repairNode(repair, child, undefined)]));
  const [first, last] = [slots[0], slots.at(-1)];
  if (!first || !last) {
    return old && repair.ancestors.has(old) ? repairNode(repair, old, undefined) : written(frame.offset, endOf(frame));
  }
  const opening = written(frame.offset, first.offset);
  const separator = `,${/\r?\n[ \t]*$/.exec(opening)?.[0] ?? ' '}`;
  let body = '';
  contents.forEach((texts, index) => {
    const [previous, slot] = [slots[index - 1], slots[index]];
    if (texts.length === 0) return;
    body += (body && previous && slot ? written(endOf(previous), slot.offset) : '') + texts.join(separator);
  });
  return body ? opening + body + written(endOf(last), endOf(frame)) : frame.type === 'array' ? '[]' : '{}';
}

/** The texts that replace each child of `now`. The baseline's children fill those slots in their original order. */
function arrange(repair: Repair, old: Node | undefined, now: Node): string[][] {
  const slots = now.children ?? [];
  const wanted = (old?.children ?? []).filter((child) => repair.ancestors.has(child));
  const counterparts = counterpartsOf(repair, wanted, now);
  const taken = new Set(counterparts.values());
  // One run for each child that still exists: the child, and the deleted children that followed it.
  const runs: string[][] = [];
  const lostFirst: string[] = [];
  for (const child of wanted) {
    if (counterparts.has(child)) runs.push([]);
    (runs.at(-1) ?? lostFirst).push(repairNode(repair, child, counterparts.get(child)));
  }
  runs.reverse();
  const contents = slots.map((slot) => {
    if (taken.has(slot)) return runs.pop() ?? [];
    return repair.origins.has(valueOf(slot)) ? [] : [repairNode(repair, undefined, slot)];
  });
  const first = slots.findIndex((slot) => taken.has(slot));
  if (first < 0 && now.type === 'object') contents.at(-1)?.push(...lostFirst);
  else contents[Math.max(0, first)]?.unshift(...lostFirst);
  return contents;
}

/** Pairs old and current nodes: an entry by its match, and a group by its name or else by an entry in it. */
function counterpartsOf({ entries }: Repair, wanted: readonly Node[], parent: Node): Map<Node, Node> {
  const found = new Map<Node, Node>();
  const free = new Set(parent.children);
  const pair = (child: Node, slot: Node | undefined): void => {
    if (slot && slot.type === child.type && !found.has(child) && free.delete(slot)) found.set(child, slot);
  };
  const slotHolding = (node: Node | undefined): Node | undefined =>
    node && selfAndAncestors(node).find((step) => free.has(step));
  const groups = wanted.filter((child) => !entries.has(valueOf(child)));
  for (const child of wanted) {
    const match = entries.get(valueOf(child))?.now?.node;
    const slot = slotHolding(match);
    if (slot && valueOf(slot) === match) pair(child, slot);
  }
  for (const group of groups) {
    const namesake = [...free].find((slot) => nameOf(group) !== undefined && nameOf(slot) === nameOf(group));
    pair(group, namesake);
  }
  for (const { old, now } of groups.length > 0 ? entries.values() : []) {
    const [group, slot] = [selfAndAncestors(old.node).find((step) => groups.includes(step)), slotHolding(now?.node)];
    if (group && slot && valueOf(slot) !== now?.node) pair(group, slot);
  }
  return found;
}

/** An entry is repaired outside its file, so the file's line width is unknown. */
const UNWRAPPED = { ...DEFAULT_FORMATTING, width: Infinity };

/** The JSON members that each kind of violation affects. In each group of synonyms, the first one present counts. */
const MEMBERS: Record<Violation['kind'], (readonly string[])[]> = {
  deleted: [],
  edited: [KEYS.id, KEYS.title, ['description'], KEYS.steps, KEYS.category],
  reordered: [['priority']],
  'check-changed': [['verify']],
  'set-aside': [['status'], ['state']],
};

/** The current entry, with its guarded members restored. */
function repairEntry(repair: Repair, now: Node): string {
  return (repair.undone.get(now) ?? []).reduce(
    (text, { violation, old }) => restoreMembers(text, violation.kind, old.node, (node) => oldText(repair, node)),
    repair.now.text.slice(now.offset, endOf(now)),
  );
}

/** `entry` is the text of one entry. `textOf` returns the text of a node in `old`. */
export function restoreMembers(
  entry: string,
  kind: Violation['kind'],
  old: Node,
  textOf: (node: Node) => string,
): string {
  let text = entry;
  const has = (key: string): Node | undefined =>
    membersOf(parseJsonc('', text)).findLast(([name]) => name === key)?.[1];
  for (const keys of MEMBERS[kind]) {
    const [key, value] = findProperty(old, keys) ?? [];
    // An added synonym that takes precedence would hide the restored member.
    const hiding = key === undefined ? (kind === 'set-aside' ? keys : []) : keys.slice(0, keys.indexOf(key));
    for (const name of hiding.filter((other) => !findProperty(old, [other], () => true))) {
      const added = has(name)?.parent;
      if (added) text = removeChild(text, added);
    }
    if (key === undefined || !value) continue;
    if (!has(key)) text = appendChild(text, parseJsonc('', text), null, key, UNWRAPPED);
    const present = has(key);
    if (present) text = splice(text, present, textOf(value));
  }
  return text;
}

function oldText(repair: Repair, node: Node): string {
  return withLineEnds(repair, repair.old.text.slice(node.offset, endOf(node)), true);
}

/** The committed file may have different line endings from the work tree. */
function withLineEnds({ now }: Repair, text: string, isOld: boolean): string {
  return isOld && text.includes('\n') ? text.replace(/\r?\n/g, lineEndOf(now.text.slice(0, 2000))) : text;
}

function nameOf(node: Node): unknown {
  if (node.type === 'property') return node.children?.[0]?.value;
  return findProperty(node, [...KEYS.title, ...KEYS.category, ...KEYS.id])?.[1].value;
}

function selfAndAncestors(node: Node): Node[] {
  return node.parent ? [node, ...selfAndAncestors(node.parent)] : [node];
}

export function splice(text: string, node: Node, replacement: string): string {
  return text.slice(0, node.offset) + replacement + text.slice(endOf(node));
}
