// Gives each line of the notes its kind and status, by the section that it stands in and by its own marks.
import { leadingDate } from '../dates';
import { isProperHeading, labelOf, type Node, type Outline } from '../outline/node';
import { isPlaceholder, sectionKindOf, type SectionKind } from '../vocabulary';
import type { Entry, Log } from './entries';
import type { Group, ItemKind, ItemStatus, Listed } from './item';
import { isCounter, isUnfilled, markOf, markOfHeading, signOf, titleOf } from './marks';

const MEANINGS = {
  goal: ['goal', 'open'],
  state: ['state', 'open'],
  done: ['step', 'done'],
  doing: ['step', 'doing'],
  next: ['step', 'open'],
  later: ['step', 'open'],
  ticks: ['step', 'open'],
  issues: ['issue', 'open'],
  resolved: ['issue', 'done'],
  lessons: ['lesson', 'open'],
  rules: ['rule', 'open'],
  unsorted: ['note', 'open'],
} satisfies Record<string, [ItemKind, ItemStatus]>;

type Bucket = keyof typeof MEANINGS;
interface Context {
  group?: Group;
  entry?: Entry;
}

const WORK: readonly (SectionKind | undefined)[] = ['doing', 'next', 'later'];
const LISTS: readonly (SectionKind | undefined)[] = [...WORK, 'issues', 'lessons', 'decisions'];

/** Both are in file order. */
export function findItems({ root, lines }: Outline, log: Log): { groups: Group[]; items: Listed[] } {
  const groups: Group[] = [];
  const items: Listed[] = [];
  const entries = new Map(log.entries.map((entry) => [entry.node, entry]));

  function put(bucket: Bucket, node: Node, raw: string, { group, entry }: Context): void {
    if (isPlaceholder(raw) || (isUnfilled(node) && bucket !== 'state' && bucket !== 'unsorted')) return;
    const [kind, status] = MEANINGS[bucket];
    items.push({ kind, status, raw, line: node.first + 1, node, entry, group });
  }

  function list(node: Node, raw: string, context: Context & { group: Group }): void {
    const { kind } = context.group;
    context.group.members.push(node);
    if (kind === 'decisions' || kind === 'handoffs' || kind === 'history' || kind === 'other') return;
    const mark = markOf({ ...node, raw });
    if (mark === 'done' && (WORK.includes(kind) || (kind === 'issues' && !raw.startsWith('✅')) || node.box)) {
      put('done', node, raw, context);
    } else if (mark === 'done' && kind === 'issues') put('resolved', node, raw, context);
    else if ((kind === 'done' && mark === 'open') || ((kind === 'state' || kind === 'rules') && node.box === ' '))
      put('ticks', node, raw, context);
    else put(mark === 'doing' && (WORK.includes(kind) || kind === 'done') ? 'doing' : kind, node, raw, context);
  }

  function walk(parent: Node, outer: Context): void {
    const isFlat = hasFlatEntries(parent, entries);
    let above: Entry | undefined;
    for (const node of parent.children) {
      const entry = entries.get(node);
      if (entry) {
        above = entry;
        if (node.type !== 'heading' && !entry.isOwn) put('done', node, node.raw, { entry });
        const isDone = outer.group?.kind === 'done' && !entry.isOwn;
        walk(node, { entry, group: isDone ? { kind: 'done', node, entry, members: [] } : undefined });
      } else if (node.type !== 'code') {
        // In a log of plain lines, and in one whose headings are all of one rank, an entry goes on until the next.
        const follows = above !== undefined && (above.node.type === 'heading' ? isFlat : !isProperHeading(node));
        if (follows && above) above.end = node.end;
        visit(node, follows ? { entry: above } : outer);
      }
    }
  }

  function visit(node: Node, { group, entry }: Context): void {
    const kind = kindOf(node, group);
    if (kind === 'history') return;
    if (kind) {
      const own: Group = { kind, node, entry, members: [] };
      const isList = kind !== 'other' && kind !== 'handoffs';
      if (kind !== 'other') groups.push(own);
      const value = isSubtitled(node) ? undefined : node.field?.value;

      // An entry's goal is that session's, not the project's.
      if (node.field && value && isList && sectionKindOf(node.field.label) && !(entry && kind === 'goal')) {
        list(node, value, { group: own, entry });
      } else if (value) put('unsorted', node, node.raw, { entry });
      walk(node, { group: isList ? own : undefined, entry });
    } else if (node.type === 'heading') {
      if (!group && entry && node.children.length === 0) put('unsorted', node, node.raw, { entry });
      if (group && LISTS.includes(group.kind) && isItemHeading(node)) {
        list(node, node.raw.replace(/^\d+[.)、] ?/, ''), { group, entry });
      } else {
        walk(node, {
          group:
            group &&
            (LISTS.includes(group.kind) || group.kind === 'done' || group.kind === 'rules' || !isProperHeading(node))
              ? group
              : undefined,
          entry,
        });
      }
    } else if (
      group &&
      WORK.includes(group.kind) &&
      node.type === 'text' &&
      leadingDate(node.raw) &&
      (node.raw.startsWith('[') || group.members[0]?.type === 'item')
    ) {
      // Some agents append a dated line for each thing that they did, below whichever section is last.
      put('done', node, node.raw, { entry });
    } else if (group && !(group.kind === 'state' && node.table) && !isFooter(node, group, lines)) {
      list(node, titleOf(node), { group, entry });
      if (!LISTS.includes(group.kind)) {
        node.children
          .filter((child) => child.box === ' ' || kindOf(child, group))
          .forEach((child) => visit(child, { entry }));
      }
    } else {
      const mark = signOf(node);
      put(mark === 'open' ? 'ticks' : (mark ?? 'unsorted'), node, mark ? titleOf(node) : node.raw, { entry });
      walk(node, { entry });
    }
  }

  walk(root, {});
  return { groups, items };
}

function kindOf(node: Node, group: Group | undefined): SectionKind | undefined {
  const isInList = group !== undefined && LISTS.includes(group.kind);
  if (node.type === 'heading') {
    const suffix = isInList && !isProperHeading(node) ? undefined : markOfHeading(node);
    return sectionKindOf(labelOf(node) ?? '') ?? (suffix === 'open' ? 'later' : suffix);
  }
  if (!node.field || node.box !== undefined) return undefined;
  // "Why it is next: …" explains a step, and is none.
  if (group?.kind === 'next' && /^wh(?:y|at) /i.test(node.raw) && sectionKindOf(node.field.label) === 'other') {
    return 'other';
  }
  const kind = sectionKindOf(node.field.label, true);
  // Within a list, "Bug: …" or "Status: …" is how an item begins. Elsewhere, "Next: …" is a section of its own.
  const breaksOut =
    !isInList && (LISTS.includes(kind) || kind === 'history' || (kind === 'done' && group?.kind === 'state'));
  if (!kind || (group && node.type === 'item' && !breaksOut)) return undefined;
  return isCounter(node) ? 'other' : kind;
}

/** Prose below a rule closes the file, and is not part of the list above it. A rule right under a heading only underlines it. */
function isFooter(node: Node, group: Group, lines: readonly string[]): boolean {
  const isDetached = group.members.length > 0 || lines[group.node.last + 1]?.trim() === '';
  return node.type === 'text' && node.belowRule === true && isDetached;
}

/** In "## Next Steps: Phase 2", above a list, the value only says what the list is about. */
function isSubtitled(node: Node): boolean {
  return (
    isProperHeading(node) &&
    /s\W*$|[^ -~]/i.test(node.field?.label ?? '') &&
    node.children.some(({ type }) => type === 'item')
  );
}

/** "### 1. Fix the login", whose body is detail; unlike "### High priority", which only sorts a list. */
function isItemHeading(node: Node): boolean {
  if (/^\W{0,4}\d+[.)、]/.test(node.raw) || node.field?.value) return true;
  return (
    node.field === undefined &&
    node.children.length > 0 &&
    !node.children.some((child) => child.type !== 'text' && child.type !== 'code')
  );
}

/** Whether sections at the entries' own rank belong to the entry above them, which shows in their being repeated. */
function hasFlatEntries(parent: Node, entries: ReadonlyMap<Node, Entry>): boolean {
  const [opening] = parent.children.filter((node) => entries.get(node)?.isOwn === false);
  if (!opening) return false;
  const kinds = parent.children
    .slice(parent.children.findIndex((node) => entries.has(node)))
    .flatMap((node) => (node.type === 'heading' && !entries.has(node) ? (sectionKindOf(node.raw) ?? []) : []));
  const holdsNothing = opening.children.every((child) => child.type !== 'heading' && child.field);
  return holdsNothing || new Set(kinds).size < kinds.length;
}
