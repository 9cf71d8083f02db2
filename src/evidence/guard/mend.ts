// Rewrites a feature list's text so that it has the baseline's entries again, in their order and their words.
// Everything else stays as it is written: added entries, notes, passes, comments and layout.
import type { Node } from 'jsonc-parser';
import { DEFAULT_FORMATTING } from '../../base/formatting';
import { appendChild, membersOf, parseJsonc } from '../../base/jsonc';
import { lineEndOf } from '../../base/text';
import { KEYS, member, type Entry } from '../../notes/features/read';
import { compareLists } from './compare';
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
}

export function mendList(old: Version, now: Version): string {
  if (!old.container || !now.container) return old.text;
  const matches = matchEntries(old.items, now.items);
  const mending: Mending = {
    old,
    now,
    entries: new Map(old.items.map((entry) => [entry.node, { old: entry, now: matches.get(entry) }])),
    origins: new Map([...matches].map(([before, after]) => [after.node, before.node])),
    holders: new Set(old.items.flatMap(({ node }) => lineage(node))),
  };
  return splice(now.text, now.container, mend(mending, old.container, now.container));
}

/** The text for one place in the list. Either side may lack it. */
function mend(mending: Mending, old: Node | undefined, now: Node | undefined): string {
  const entry = old && mending.entries.get(old);
  if (entry) return entry.now ? mendEntry(mending, entry.old, entry.now) : oldText(mending, entry.old.node);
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
  const contents = now ? arrange(mending, old, now) : slots.map((child) => [mend(mending, child, undefined)]);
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

/** The entry as it is now, with the guarded members that it had. */
function mendEntry(mending: Mending, old: Entry, now: Entry): string {
  let text = mending.now.text.slice(now.node.offset, endOf(now.node));
  if (compareLists([old], [now]).length === 0) return text;
  const guarded = [KEYS.id, KEYS.title, ['description'], KEYS.steps, KEYS.category, ['priority'], ['verify']];
  for (const [key, value] of guarded.map((keys) => member(old.node, keys)).filter((found) => found !== undefined)) {
    const has = (): Node | undefined => membersOf(parseJsonc('', text)).findLast(([name]) => name === key)?.[1];
    if (!has()) text = appendChild(text, parseJsonc('', text), null, key, UNWRAPPED);
    const present = has();
    if (present) text = splice(text, present, oldText(mending, value));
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

function splice(text: string, node: Node, replacement: string): string {
  return text.slice(0, node.offset) + replacement + text.slice(endOf(node));
}
