// Rewrites a feature list's text so that it has the baseline's entries again, in their order and their words.
// Everything else stays as it is written: added entries, notes, passes, comments and layout.
import type { Node } from 'jsonc-parser';
import { DEFAULT_FORMATTING } from '../../base/formatting';
import { appendChild, membersOf, parseJsonc, removeChild } from '../../base/jsonc';
import { lineEndOf } from '../../base/text';
import { KEYS, member, type Entry } from '../../notes/features/read';
import { findChanges, type Change, type Violation } from './compare';
import { matchEntries } from './match';
import type { Version } from './version';

interface Mending {
  old: Version;
  now: Version;
  /** By their nodes: the baseline's entries, and what each has become. */
  entries: Map<Node, { old: Entry; now: Entry | undefined }>;
  /** The other way round. */
  origins: Map<Node, Node>;
  /** The baseline's nodes that are or hold entries. */
  holders: Set<Node>;
  /** By an entry's node as it is now: what to undo in it. */
  undone: Map<Node, Change<Entry>[]>;
  /** The baseline's entries that stay deleted, or stay where they were moved. */
  released: Set<Node>;
}

/** Changes that are `spared` stay. */
export function mendList(
  old: Version,
  now: Version,
  isSpared: (change: Change<Entry>) => boolean = () => false,
): string {
  if (!old.container) return now.text;
  const undone: Mending['undone'] = new Map();
  const released = new Set<Node>();
  for (const change of findChanges(old.items, now.items)) {
    if (isSpared(change)) {
      if (!change.now || change.follows !== undefined) released.add(change.old.node);
    } else if (change.now) undone.set(change.now.node, [...(undone.get(change.now.node) ?? []), change]);
  }
  const matches = matchEntries(old.items, now.items);
  const held = old.items.filter(({ node }) => !released.has(node));
  const mending: Mending = {
    old,
    now: now.container ? now : old,
    entries: new Map(held.map((entry) => [entry.node, { old: entry, now: matches.get(entry) }])),
    origins: new Map(
      [...matches].filter(([{ node }]) => !released.has(node)).map(([before, after]) => [after.node, before.node]),
    ),
    holders: new Set(held.flatMap(({ node }) => lineage(node))),
    undone,
    released,
  };
  if (!now.container && released.size === 0) return old.text;
  return splice(mending.now.text, now.container ?? old.container, mend(mending, old.container, now.container));
}

/** The text for one place in the list. Either side may lack it. */
function mend(mending: Mending, old: Node | undefined, now: Node | undefined): string {
  const entry = old && mending.entries.get(old);
  if (entry) return entry.now ? mendEntry(mending, entry.now.node) : oldText(mending, entry.old.node);
  if (now && mending.undone.has(now)) return mendEntry(mending, now);
  const frame = now ?? old;
  if (!frame) return '';
  const source = now ? mending.now.text : mending.old.text;
  const written = (from: number, to: number): string => withLineEnds(mending, source.slice(from, to), !now);
  if (frame.type === 'property') {
    const value = frame.children?.[1] ?? frame;
    return written(frame.offset, value.offset) + mend(mending, old?.children?.[1], now?.children?.[1]);
  }
  if (frame.type !== 'array' && frame.type !== 'object') return written(frame.offset, endOf(frame));

  const slots = frame.children ?? [];
  const contents = now
    ? arrange(mending, old, now)
    : slots.map((child) => (mending.released.has(valueOf(child)) ? [] : [mend(mending, child, undefined)]));
  const [first, last] = [slots[0], slots.at(-1)];
  if (!first || !last) {
    return old && mending.holders.has(old) ? mend(mending, old, undefined) : written(frame.offset, endOf(frame));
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

/** What goes where each child of `now` stands. The baseline's children take those places in their old order. */
function arrange(mending: Mending, old: Node | undefined, now: Node): string[][] {
  const slots = now.children ?? [];
  const wanted = (old?.children ?? []).filter((child) => mending.holders.has(child));
  const counterparts = counterpartsOf(mending, wanted, now);
  const taken = new Set(counterparts.values());
  // One run for each child that is still here: itself, and the lost ones that followed it.
  const runs: string[][] = [];
  const lostFirst: string[] = [];
  for (const child of wanted) {
    if (counterparts.has(child)) runs.push([]);
    (runs.at(-1) ?? lostFirst).push(mend(mending, child, counterparts.get(child)));
  }
  runs.reverse();
  const contents = slots.map((slot) => {
    if (taken.has(slot)) return runs.pop() ?? [];
    return mending.origins.has(valueOf(slot)) ? [] : [mend(mending, undefined, slot)];
  });
  const first = slots.findIndex((slot) => taken.has(slot));
  if (first < 0 && now.type === 'object') contents.at(-1)?.push(...lostFirst);
  else contents[Math.max(0, first)]?.unshift(...lostFirst);
  return contents;
}

/** An entry is known by its match, and a group by its name, or else by an entry in it. */
function counterpartsOf({ entries }: Mending, wanted: readonly Node[], parent: Node): Map<Node, Node> {
  const found = new Map<Node, Node>();
  const free = new Set(parent.children);
  const pair = (child: Node, slot: Node | undefined): void => {
    if (slot && slot.type === child.type && !found.has(child) && free.delete(slot)) found.set(child, slot);
  };
  const slotHolding = (node: Node | undefined): Node | undefined =>
    node && lineage(node).find((step) => free.has(step));
  const groups = wanted.filter((child) => !entries.has(valueOf(child)));
  for (const child of wanted) {
    const match = entries.get(valueOf(child))?.now?.node;
    const slot = slotHolding(match);
    if (slot && valueOf(slot) === match) pair(child, slot);
  }
  for (const group of groups) {
    pair(
      group,
      [...free].find((slot) => nameOf(group) !== undefined && nameOf(slot) === nameOf(group)),
    );
  }
  for (const { old, now } of groups.length > 0 ? entries.values() : []) {
    const [group, slot] = [lineage(old.node).find((step) => groups.includes(step)), slotHolding(now?.node)];
    if (group && slot && valueOf(slot) !== now?.node) pair(group, slot);
  }
  return found;
}

/** An entry is mended apart from its file, where the length of its lines is unknown. */
const UNWRAPPED = { ...DEFAULT_FORMATTING, width: Infinity };

/** For each kind of violation, the members that it is about. Of each group of names, the first one present counts. */
const MEMBERS: Record<Violation['kind'], (readonly string[])[]> = {
  deleted: [],
  edited: [KEYS.id, KEYS.title, ['description'], KEYS.steps, KEYS.category],
  reordered: [['priority']],
  'check-changed': [['verify']],
  'set-aside': [['status'], ['state']],
};

/** The entry as it is now, with the guarded members that it had. */
function mendEntry(mending: Mending, now: Node): string {
  return (mending.undone.get(now) ?? []).reduce(
    (text, { violation, old }) => restoreMembers(text, violation.kind, old.node, (node) => oldText(mending, node)),
    mending.now.text.slice(now.offset, endOf(now)),
  );
}

/** `entry` is the text of one entry, and `textOf` gives that of a node in `old`. */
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
    const [key, value] = member(old, keys) ?? [];
    // A member that was added under a name of higher rank would hide the restored one.
    const hiding = key === undefined ? (kind === 'set-aside' ? keys : []) : keys.slice(0, keys.indexOf(key));
    for (const name of hiding.filter((other) => !member(old, [other], () => true))) {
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

function oldText(mending: Mending, node: Node): string {
  return withLineEnds(mending, mending.old.text.slice(node.offset, endOf(node)), true);
}

/** Git may hold the file with other line ends than the work tree. */
function withLineEnds({ now }: Mending, text: string, isOld: boolean): string {
  return isOld && text.includes('\n') ? text.replace(/\r?\n/g, lineEndOf(now.text.slice(0, 2000))) : text;
}

function nameOf(node: Node): unknown {
  if (node.type === 'property') return node.children?.[0]?.value;
  return member(node, [...KEYS.title, ...KEYS.category, ...KEYS.id])?.[1].value;
}

function valueOf(node: Node): Node {
  return node.type === 'property' ? (node.children?.[1] ?? node) : node;
}

/** The node and all that hold it. */
function lineage(node: Node): Node[] {
  return node.parent ? [node, ...lineage(node.parent)] : [node];
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

export function splice(text: string, node: Node, replacement: string): string {
  return text.slice(0, node.offset) + replacement + text.slice(endOf(node));
}
