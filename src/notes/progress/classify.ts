// Gives each line of the notes a kind and a status, based on its section and its own marks.
import { leadingDate } from '../dates';
import { isBare } from '../outline/blocks';
import { isProperHeading, labelOf, type Node, type Outline } from '../outline/node';
import { isPlaceholder, sectionKindOf, statusTagOf, type SectionKind } from '../vocabulary';
import type { Log, LogEntry } from './entries';
import type { Group, ItemKind, ItemStatus, ParsedItem } from './item';
import { explicitMarkOf, isCounter, isStruck, isUnfilled, markOf, markOfHeading, titleOf } from './marks';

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
  entry?: LogEntry;
}

const MAX_COMMANDS = 8;
const PROBLEM_STATEMENT = /^(?:(?:current )?problems?|(?:[当當]前)?[问問][题題])\W*$/i;
const FIX_LABEL = /^(?:fix(?:ed)?|solution|resolution|修[复復正]|解[决決](?:方[案法]|策)?)$/i;
const WORK: readonly (SectionKind | undefined)[] = ['doing', 'next', 'later'];
const LISTS: readonly (SectionKind | undefined)[] = [...WORK, 'issues', 'lessons', 'decisions'];

/** Both lists are in file order. */
export function findItems({ root, lines }: Outline, log: Log): { groups: Group[]; items: ParsedItem[] } {
  const groups: Group[] = [];
  const items: ParsedItem[] = [];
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

  /** A dated line reports finished work, unless it is tagged as unfinished. */
  function report(node: Node, entry: LogEntry | undefined): void {
    put(statusTagOf(node.raw)?.status === 'unfinished' ? 'ticks' : 'done', node, node.raw, { entry });
  }

  function walk(parent: Node, outer: Context): void {
    if (parent.children.length === 0) return;
    const isFlat = hasFlatEntries(parent, entries);
    let above: LogEntry | undefined;
    for (const node of parent.children) {
      const entry = entries.get(node);
      if (entry) {
        above = entry;
        if (node.type !== 'heading' && !entry.isOwn) report(node, entry);
        const isDone = outer.group?.kind === 'done' && !entry.isOwn;
        walk(node, { entry, group: isDone ? { kind: 'done', node, entry, members: [] } : undefined });
      } else if (node.type !== 'code') {
        // If entries are plain lines, or all headings have one rank, an entry extends to the next entry.
        const follows = above !== undefined && (above.node.type === 'heading' ? isFlat : !isProperHeading(node));
        if (follows && above) above.end = node.end;
        visit(node, follows ? { entry: above } : outer);
      } else if (outer.group?.kind === 'rules') put('rules', node, commandsIn(node, lines), outer);
    }
  }

  /** Nested lines are an item's detail, except next steps, which count at any depth. */
  function findNextSteps({ children }: Node, entry: LogEntry | undefined): void {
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

      // A goal inside an entry belongs to that session, not to the project.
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
      const mark = explicitMarkOf(node);
      put(mark === 'open' ? 'ticks' : (mark ?? 'unsorted'), node, mark ? titleOf(node) : node.raw, { entry });
      walk(node, { entry });
    }
  }

  walk(root, {});
  return { groups, items };
}

/** The bucket for a list member, whose own mark can override its section. */
function bucketOf(node: Node, raw: string, kind: SectionKind & Bucket): Bucket {
  const isWork = WORK.includes(kind);
  // Status words in a lesson, rule or state line do not change its kind.
  if (!isWork && kind !== 'issues' && kind !== 'done' && node.box === undefined) return kind;
  const mark = markOf(raw === node.raw ? node : { ...node, raw });
  if (mark === 'done') return kind === 'issues' && raw.startsWith('✅') && !node.box ? 'resolved' : 'done';
  if (mark === 'open' && (kind === 'done' || kind === 'state' || kind === 'rules')) return 'ticks';
  return mark === 'doing' && (isWork || kind === 'done') ? 'doing' : kind;
}

/** The kind of the section that a node opens, if it opens one. */
function kindOf(node: Node, group: Group | undefined): SectionKind | undefined {
  const kind = node.type === 'heading' ? kindOfHeading(node, group) : kindOfLabel(node, group);
  // Under "How to run", a "Tests" heading continues the same section.
  return group?.kind === 'rules' && kind === 'other' && reachesUnder(group, node) ? undefined : kind;
}

function kindOfHeading(node: Node, group: Group | undefined): SectionKind | undefined {
  const named = sectionKindOf(labelOf(node) ?? '');
  const tag = named === undefined || node.field?.value ? statusTagOf(node.raw) : undefined;
  const isInList = group !== undefined && LISTS.includes(group.kind);
  if (tag?.status === 'done' && (named === 'issues' || (isInList && !named && !isItemHeading(node)))) return 'done';
  // "Problem" under a finished phase is already solved.
  if (named === 'issues' && group?.kind === 'done' && PROBLEM_STATEMENT.test(node.raw)) return 'other';
  if (named ?? (isInList && !isProperHeading(node))) return named;
  const mark = markOfHeading(node);
  return mark === 'open' ? (isInList ? undefined : 'later') : mark;
}

function kindOfLabel(node: Node, group: Group | undefined): SectionKind | undefined {
  if (namesNextSteps(node) && (group?.kind !== 'next' || node.type !== 'item')) return 'next';
  if (!node.field || node.box !== undefined) return undefined;
  // "Why it is next: …" explains a step, and is not a step itself.
  if (group?.kind === 'next' && /^wh(?:y|at) /i.test(node.raw) && sectionKindOf(node.field.label) === 'other') {
    return 'other';
  }
  const kind = sectionKindOf(node.field.label, true);
  // Inside a list, "Bug: …" or "Status: …" just starts an item. Elsewhere, "Blocker: …" is its own section.
  const breaksOut =
    !LISTS.includes(group?.kind) &&
    (LISTS.includes(kind) || kind === 'history' || (kind === 'done' && group?.kind === 'state'));
  if (!kind || (group && node.type === 'item' && !breaksOut)) return undefined;
  return isCounter(node) ? 'other' : kind;
}

/** "Next: …", or a bare "Next steps" with a list nested in it. */
function namesNextSteps(node: Node): boolean {
  const label = labelOf(node) ?? (node.children.length > 0 && isBare(node.raw) ? node.raw : '');
  return sectionKindOf(label, true) === 'next' && !isCounter(node) && explicitMarkOf(node) !== 'done';
}

/** "Issue: …" followed by "Fix: …" describes a finished fix, not an open issue. */
function isFixedBelow(node: Node, { children }: Node): boolean {
  return (
    sectionKindOf(node.field?.label ?? '', true) === 'issues' &&
    children.slice(children.indexOf(node)).some(({ field }) => FIX_LABEL.test(field?.label ?? ''))
  );
}

/** Whether a section continues under a subheading of unknown kind. Rules named by the file's title do not. */
function reachesUnder({ kind, node: top }: Group, heading: Node): boolean {
  return LISTS.includes(kind) || kind === 'done' || (kind === 'rules' && top.rank !== 1) || !isProperHeading(heading);
}

/** A fenced block as code spans on one line. Empty if the block is long or is not fenced code. */
function commandsIn({ first, last }: Node, lines: readonly string[]): string {
  if (last - first > MAX_COMMANDS + 1 || !/^\s*(?:```|~~~)/.test(lines[first] ?? '')) return '';
  return lines
    .slice(first + 1, last)
    .map((line) => line.trim())
    .filter(Boolean)
    .map((line) => (line.includes('`') ? `\`\` ${line} \`\`` : `\`${line}\``))
    .join(' · ');
}

/** Prose below a horizontal rule is a footer, not a list member, unless the rule only underlines the heading. */
function isFooter(node: Node, group: Group, lines: readonly string[]): boolean {
  const isDetached = group.members.length > 0 || lines[group.node.last + 1]?.trim() === '';
  return node.type === 'text' && node.belowRule === true && isDetached;
}

/** In "## Next Steps: Phase 2" above a list, "Phase 2" is a subtitle, not an item. */
function isSubtitled(node: Node, kind: SectionKind): boolean {
  const { label = '', value = '' } = node.field ?? {};
  // Chinese and Japanese have no plural, so treat a value that is longer than a name as the step.
  const isPlural = /[^ -~]$/.test(label) ? kind !== 'next' || value.length < 10 : /s\W*$/i.test(label);
  return isProperHeading(node) && isPlural && node.children.some(({ type }) => type === 'item');
}

/** "### 1. Fix the login" is an item with detail below it. "### High priority" only groups a list. */
function isItemHeading(node: Node): boolean {
  if (/^[^\p{L}\d]{0,4}\d+[.)、]/u.test(node.raw) || node.field?.value) return true;
  return (
    node.field === undefined &&
    node.children.length > 0 &&
    !node.children.some((child) => child.type !== 'text' && child.type !== 'code')
  );
}

/** Whether sections of the same rank as entries belong to the entry above. Repeated headings indicate this. */
function hasFlatEntries(parent: Node, entries: ReadonlyMap<Node, LogEntry>): boolean {
  const opening = parent.children.find((node) => entries.get(node)?.isOwn === false);
  if (!opening) return false;
  const kinds = parent.children
    .slice(parent.children.findIndex((node) => entries.has(node)))
    .flatMap((node) => (node.type === 'heading' && !entries.has(node) ? (sectionKindOf(node.raw) ?? []) : []));
  const hasNoBody = opening.children.every((child) => child.type !== 'heading' && child.field);
  return hasNoBody || new Set(kinds).size < kinds.length;
}
