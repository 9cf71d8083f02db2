// Gives each line of the notes its kind and status, by the section that it stands in and by its own marks.
import { leadingDate } from '../dates';
import { isBare } from '../outline/blocks';
import { isProperHeading, labelOf, type Node, type Outline } from '../outline/node';
import { statusTagOf } from '../status-tag';
import { isPlaceholder, sectionKindOf, type SectionKind } from '../vocabulary';
import type { Entry, Log } from './entries';
import type { Group, ItemKind, ItemStatus, Listed } from './item';
import { isCounter, isStruck, isUnfilled, markOf, markOfHeading, signOf, titleOf } from './marks';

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

const MOST_COMMANDS = 8;
const PROBLEM_STATEMENT = /^(?:(?:current )?problems?|(?:[当當]前)?[问問][题題])\W*$/i;
const FIX_LABEL = /^(?:fix(?:ed)?|solution|resolution|修[复復正]|解[决決](?:方[案法]|策)?)$/i;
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
    if ((kind === 'rules' || kind === 'lessons') && isStruck(raw)) return;
    put(bucketOf(node, raw, kind), node, raw, context);
  }

  /** A dated line says what was done, unless it says otherwise. */
  function report(node: Node, entry: Entry | undefined): void {
    put(statusTagOf(node.raw)?.status === 'unfinished' ? 'ticks' : 'done', node, node.raw, { entry });
  }

  function walk(parent: Node, outer: Context): void {
    if (parent.children.length === 0) return;
    const isFlat = hasFlatEntries(parent, entries);
    let above: Entry | undefined;
    for (const node of parent.children) {
      const entry = entries.get(node);
      if (entry) {
        above = entry;
        if (node.type !== 'heading' && !entry.isOwn) report(node, entry);
        const isDone = outer.group?.kind === 'done' && !entry.isOwn;
        walk(node, { entry, group: isDone ? { kind: 'done', node, entry, members: [] } : undefined });
      } else if (node.type !== 'code') {
        // In a log of plain lines, and in one whose headings are all of one rank, an entry goes on until the next.
        const follows = above !== undefined && (above.node.type === 'heading' ? isFlat : !isProperHeading(node));
        if (follows && above) above.end = node.end;
        visit(node, follows ? { entry: above } : outer);
      } else if (outer.group?.kind === 'rules') put('rules', node, commandsIn(node, lines), outer);
    }
  }

  /** What is nested in an item is its detail, but for next steps, which count wherever they stand. */
  function findNextSteps({ children }: Node, entry: Entry | undefined): void {
    for (const child of children) {
      if (namesNextSteps(child)) visit(child, { entry });
      else findNextSteps(child, entry);
    }
  }

  function visit(node: Node, context: Context): void {
    const { group, entry } = context;
    const kind = kindOf(node, group);
    if (kind === 'history') return;
    if (kind) {
      const own: Group = { kind, node, entry, members: [] };
      const isList = kind !== 'other' && kind !== 'handoffs';
      if (kind !== 'other') groups.push(own);
      const value = isSubtitled(node, kind) ? undefined : node.field?.value;

      // An entry's goal is that session's, not the project's.
      if (node.field && value && isList && sectionKindOf(node.field.label) && !(entry && kind === 'goal')) {
        list(node, value, { group: own, entry });
      } else if (value) put('unsorted', node, node.raw, { entry });
      walk(node, { group: isList ? own : undefined, entry });
    } else if (node.type === 'heading') {
      if (!group && entry && node.children.length === 0) put('unsorted', node, node.raw, { entry });
      if (group && LISTS.includes(group.kind) && isItemHeading(node)) {
        list(node, node.raw.replace(/^\d+[.)、] ?/, ''), { group, entry });
        findNextSteps(node, entry);
      } else walk(node, group && reachesUnder(group, node) ? context : { entry });
    } else if (
      group &&
      WORK.includes(group.kind) &&
      node.type === 'text' &&
      leadingDate(node.raw) &&
      (node.raw.startsWith('[') || group.members[0]?.type === 'item')
    ) {
      // Some agents append a dated line for each thing that they did, below whichever section is last.
      report(node, entry);
    } else if (group && !(group.kind === 'state' && node.table) && !isFooter(node, group, lines)) {
      list(node, titleOf(node), { group, entry });
      if (LISTS.includes(group.kind)) findNextSteps(node, entry);
      else {
        for (const child of node.children) {
          const own = isFixedBelow(child, node) ? undefined : kindOf(child, group);
          if (child.box === ' ' || own) visit(child, { entry });
          else findNextSteps(child, entry);
        }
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

/** Where a member of a list belongs, given its own mark. */
function bucketOf(node: Node, raw: string, kind: SectionKind & Bucket): Bucket {
  const isWork = WORK.includes(kind);
  // A lesson or a figure is what it is, whatever it says.
  if (!isWork && kind !== 'issues' && kind !== 'done' && node.box === undefined) return kind;
  const mark = markOf(raw === node.raw ? node : { ...node, raw });
  if (mark === 'done') return kind === 'issues' && raw.startsWith('✅') && !node.box ? 'resolved' : 'done';
  if (mark === 'open' && (kind === 'done' || kind === 'state' || kind === 'rules')) return 'ticks';
  return mark === 'doing' && (isWork || kind === 'done') ? 'doing' : kind;
}

/** The kind of the section that a node opens, if it opens one. */
function kindOf(node: Node, group: Group | undefined): SectionKind | undefined {
  const kind = node.type === 'heading' ? kindOfHeading(node, group) : kindOfLabel(node, group);
  // Under "How to run", "Tests" goes on to say how.
  return group?.kind === 'rules' && kind === 'other' && reachesUnder(group, node) ? undefined : kind;
}

function kindOfHeading(node: Node, group: Group | undefined): SectionKind | undefined {
  const named = sectionKindOf(labelOf(node) ?? '');
  const tag = named === undefined || node.field?.value ? statusTagOf(node.raw) : undefined;
  const isInList = group !== undefined && LISTS.includes(group.kind);
  if (tag?.status === 'done' && (named === 'issues' || (isInList && !named && !isItemHeading(node)))) return 'done';
  // A finished phase has solved the problem that it set out from.
  if (named === 'issues' && group?.kind === 'done' && PROBLEM_STATEMENT.test(node.raw)) return 'other';
  if (named ?? (isInList && !isProperHeading(node))) return named;
  const mark = markOfHeading(node);
  return mark === 'open' ? (isInList ? undefined : 'later') : mark;
}

function kindOfLabel(node: Node, group: Group | undefined): SectionKind | undefined {
  if (namesNextSteps(node) && (group?.kind !== 'next' || node.type !== 'item')) return 'next';
  if (!node.field || node.box !== undefined) return undefined;
  // "Why it is next: …" explains a step, and is none.
  if (group?.kind === 'next' && /^wh(?:y|at) /i.test(node.raw) && sectionKindOf(node.field.label) === 'other') {
    return 'other';
  }
  const kind = sectionKindOf(node.field.label, true);
  // Within a list, "Bug: …" or "Status: …" is how an item begins. Elsewhere, "Blocker: …" is a section of its own.
  const breaksOut =
    !LISTS.includes(group?.kind) &&
    (LISTS.includes(kind) || kind === 'history' || (kind === 'done' && group?.kind === 'state'));
  if (!kind || (group && node.type === 'item' && !breaksOut)) return undefined;
  return isCounter(node) ? 'other' : kind;
}

/** "Next: …", or a bare "Next steps" with a list nested in it. */
function namesNextSteps(node: Node): boolean {
  const label = labelOf(node) ?? (node.children.length > 0 && isBare(node.raw) ? node.raw : '');
  return sectionKindOf(label, true) === 'next' && !isCounter(node) && signOf(node) !== 'done';
}

/** "Issue: …" above "Fix: …" tells how something was fixed. */
function isFixedBelow(node: Node, { children }: Node): boolean {
  return (
    sectionKindOf(node.field?.label ?? '', true) === 'issues' &&
    children.slice(children.indexOf(node)).some(({ field }) => FIX_LABEL.test(field?.label ?? ''))
  );
}

/** Whether a section goes on under a heading of no known kind. A file's title says too little for that. */
function reachesUnder({ kind, node: top }: Group, heading: Node): boolean {
  return LISTS.includes(kind) || kind === 'done' || (kind === 'rules' && top.rank !== 1) || !isProperHeading(heading);
}

/** The lines of a fenced block, as code spans on one line. Empty for a longer listing, or what is no code. */
function commandsIn({ first, last }: Node, lines: readonly string[]): string {
  if (last - first > MOST_COMMANDS + 1 || !/^\s*(?:```|~~~)/.test(lines[first] ?? '')) return '';
  return lines
    .slice(first + 1, last)
    .map((line) => line.trim())
    .filter(Boolean)
    .map((line) => (line.includes('`') ? `\`\` ${line} \`\`` : `\`${line}\``))
    .join(' · ');
}

/** Prose below a rule closes the file, and is not part of the list above it. A rule right under a heading only underlines it. */
function isFooter(node: Node, group: Group, lines: readonly string[]): boolean {
  const isDetached = group.members.length > 0 || lines[group.node.last + 1]?.trim() === '';
  return node.type === 'text' && node.belowRule === true && isDetached;
}

/** In "## Next Steps: Phase 2", above a list, the value only says what the list is about. */
function isSubtitled(node: Node, kind: SectionKind): boolean {
  const { label = '', value = '' } = node.field ?? {};
  // Chinese and Japanese have no plural, so there a value that is more than a name is taken as the step.
  const isPlural = /[^ -~]$/.test(label) ? kind !== 'next' || value.length < 10 : /s\W*$/i.test(label);
  return isProperHeading(node) && isPlural && node.children.some(({ type }) => type === 'item');
}

/** "### 1. Fix the login", whose body is detail; unlike "### High priority", which only sorts a list. */
function isItemHeading(node: Node): boolean {
  if (/^[^\p{L}\d]{0,4}\d+[.)、]/u.test(node.raw) || node.field?.value) return true;
  return (
    node.field === undefined &&
    node.children.length > 0 &&
    !node.children.some((child) => child.type !== 'text' && child.type !== 'code')
  );
}

/** Whether sections at the entries' own rank belong to the entry above them, which shows in their being repeated. */
function hasFlatEntries(parent: Node, entries: ReadonlyMap<Node, Entry>): boolean {
  const opening = parent.children.find((node) => entries.get(node)?.isOwn === false);
  if (!opening) return false;
  const kinds = parent.children
    .slice(parent.children.findIndex((node) => entries.has(node)))
    .flatMap((node) => (node.type === 'heading' && !entries.has(node) ? (sectionKindOf(node.raw) ?? []) : []));
  const holdsNothing = opening.children.every((child) => child.type !== 'heading' && child.field);
  return holdsNothing || new Set(kinds).size < kinds.length;
}
