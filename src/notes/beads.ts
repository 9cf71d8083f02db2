// Reads the issues of the Beads tracker as progress notes. Each item points to its issue's line in the file.
import { FileError, type Problem } from '../base/errors';
import { arrayAt, numberAt, stringAt, tryParse } from '../base/json';
import { msg } from '../base/message';
import { linesOf, oneLine } from '../base/text';
import { escapeLine } from './outline/inline';
import { makeNode } from './outline/node';
import type { Group, ParsedItem, ParsedNotes } from './progress/item';
import { parseNotes, withCurrent, type Progress } from './progress/read';

interface Issue {
  /** The line in the file, from 0. */
  index: number;
  id: string;
  title: string;
  description: string;
  status: string;
  type: string;
  /** 0 is the highest. */
  priority: number;
  created: number;
  updated: number;
  blockers: string[];
  parents: string[];
}

const LISTS = {
  doing: { heading: 'In progress', kind: 'step', status: 'doing' },
  next: { heading: 'Ready', kind: 'step', status: 'open' },
  issues: { heading: 'Blocked', kind: 'issue', status: 'open' },
  other: { heading: 'Waiting', kind: 'note', status: 'open' },
  done: { heading: 'Closed', kind: 'step', status: 'done' },
} as const;
type List = keyof typeof LISTS;

const DEFAULT_PRIORITY = 2;
/** Issue types that Beads uses for its own workflows. `bd ready` omits them too. */
const NOT_WORK = /^(?:merge-request|gate|molecule|message|agent|role|rig|convoy|event)$/;

/** An invalid line is a warning. A file with only invalid lines is an error. */
export function parseBeads(file: string, text: string, problems: Problem[]): ParsedNotes {
  const lines = linesOf(text);
  const records = lines.map((line, index) => issueOf(tryParse(line), index));
  const issues = records.filter((issue) => issue !== undefined);
  const broken = lines.findIndex((line, index) => line.trim() !== '' && records[index] === undefined);
  if (broken >= 0) {
    const message = msg`This line is not a Beads issue, so it was skipped.`;
    if (issues.length === 0) throw new FileError(file, null, msg`This file contains no Beads issues.`);
    problems.push({ file, line: broken + 1, message, severity: 'warning' });
  }

  const shown = lines.map(() => '');
  const root = { ...makeNode('root', -1, -1), end: lines.length - 1 };
  const groups: Group[] = [];
  const sorted = sortIssues(issues);
  const list = (kind: List): ParsedItem[] => {
    const { heading, ...meaning } = LISTS[kind];
    const node = makeNode('heading', -1, -1, heading, { rank: 2 });
    const group: Group = { kind, node, entry: undefined, members: [] };
    const box = kind === 'done' ? 'x' : ' ';
    const listed = sorted[kind].map(({ index, id, title, description }) => {
      const raw = escapeLine(`${title} (${id})`);
      shown[index] = `- [${box}] ${raw}`;
      const hasDetail = (kind === 'doing' || kind === 'next') && description.trim() !== '';
      const children = hasDetail ? [makeNode('text', index, index, oneLine(description))] : [];
      return {
        ...meaning,
        raw,
        line: index + 1,
        node: makeNode('item', index, index, raw, { marker: '- ', box, children }),
        entry: undefined,
        group,
      };
    });
    group.members = listed.map(({ node }) => node);
    if (listed.length > 0) groups.push(group);
    return listed;
  };
  const items = (['doing', 'next', 'issues', 'other', 'done'] as const).flatMap(list);
  root.children = groups.flatMap(({ members }) => members).sort((a, b) => a.first - b.first);
  const counts = { checked: sorted.done.length, unchecked: items.length - sorted.done.length };
  return { ...parseNotes(file, ''), ...counts, items, groups, outline: { root, lines: shown } };
}

/** Orders closed issues by Beads' timestamps, because one commit often closes many of them. */
export function inClosingOrder(progress: Progress): Progress {
  let later = Infinity;
  for (const item of progress.done) later = item.order = Math.min(item.order, later - 1);
  return withCurrent(progress);
}

function issueOf(record: unknown, index: number): Issue | undefined {
  const [id, title] = [stringAt(record, 'id'), stringAt(record, 'title')];
  if (!id || !title) return undefined;
  const time = (key: string): number => Date.parse(stringAt(record, key) ?? '') || 0;
  const linked = (type: string): string[] =>
    arrayAt(record, 'dependencies')
      .filter((link) => (stringAt(link, 'type') ?? 'blocks') === type)
      .flatMap((link) => stringAt(link, 'depends_on_id') ?? []);
  const status = stringAt(record, 'status') ?? 'open';
  return {
    index,
    id: oneLine(id),
    title: oneLine(title),
    description: stringAt(record, 'description') ?? '',
    status: status === 'open' && time('defer_until') > Date.now() ? 'deferred' : status,
    type: stringAt(record, 'issue_type') ?? 'task',
    priority: numberAt(record, 'priority') ?? DEFAULT_PRIORITY,
    created: time('created_at'),
    updated: time('closed_at') || time('updated_at'),
    blockers: linked('blocks'),
    parents: linked('parent-child'),
  };
}

function sortIssues(records: readonly Issue[]): Record<List, Issue[]> {
  // A merge can duplicate an issue. The latest copy wins.
  const byId = new Map(records.toSorted((a, b) => a.updated - b.updated).map((issue) => [issue.id, issue]));
  const isOpen = (id: string): boolean => !/^(?:closed|tombstone)$/.test(byId.get(id)?.status ?? 'closed');
  const isBlocked = (issue: Issue): boolean => {
    const family = new Set([issue]);
    for (const { parents } of family) for (const id of parents.filter(isOpen)) family.add(byId.get(id) ?? issue);
    return issue.status === 'blocked' || [...family].some(({ blockers }) => blockers.some(isOpen));
  };
  const work = [...byId.values()]
    .filter(({ type }) => !NOT_WORK.test(type))
    .sort((a, b) => a.priority - b.priority || a.created - b.created || a.index - b.index);
  const waiting = work.filter(({ status }) => status === 'open' || status === 'blocked');
  const ready = waiting.filter((issue) => !isBlocked(issue));
  const blocked = waiting.filter(isBlocked).map((issue) => ({ ...issue, title: `Blocked: ${issue.title}` }));
  return {
    doing: work.filter(({ status }) => status === 'in_progress' || status === 'hooked'),
    // Epics go last, because the work is done in their tasks.
    next: [...ready.filter(({ type }) => type !== 'epic'), ...ready.filter(({ type }) => type === 'epic')],
    issues: blocked.filter(({ status }) => status === 'blocked'),
    // Waiting for another issue is normal, so it is not listed as a known issue.
    other: blocked.filter(({ status }) => status !== 'blocked'),
    done: work.filter(({ status }) => status === 'closed').sort((a, b) => b.updated - a.updated),
  };
}
