// Reads a feature list in any of its JSON shapes, keeping each value's place in the text.
import type { Node } from 'jsonc-parser';
import { membersOf, parseJsonc } from '../../base/jsonc';
import { lineFinder, oneLine } from '../../base/text';
import { isKnownStatus, isPassing, type Feature } from './feature';

export const KEYS = {
  list: [
    'features',
    'userStories',
    'user_stories',
    'stories',
    'feature_list',
    'featureList',
    'tests',
    'test_cases',
    'testCases',
    'tasks',
    'items',
    'requirements',
  ],
  groups: ['phases', 'categories', 'epics', 'modules', 'milestones', 'groups', 'sprints', 'areas'],
  id: ['id', 'feature_id', 'featureId', 'key'],
  title: ['title', 'name', 'description', 'behavior', 'behaviour', 'feature', 'story', 'summary'],
  pass: ['passes', 'passing', 'passed', 'pass', 'status', 'state', 'complete', 'completed', 'done'],
  steps: [
    'steps',
    'acceptanceCriteria',
    'acceptance_criteria',
    'acceptance',
    'verification',
    'verification_steps',
    'test_steps',
    'testStrategy',
  ],
  category: ['category', 'area', 'phase', 'epic', 'module'],
  dependsOn: ['depends_on', 'dependsOn', 'dependencies', 'blockedBy', 'blocked_by'],
};
const NOT_FEATURES =
  /^[_$]|legend|template|example|schema|meta|rules|summary|stat(?:s|istics|us)|milestones|phases|history|changelog/i;
const PRIORITY_WORDS = ['critical', 'high', 'medium', 'low'];

export interface Entry extends Feature {
  node: Node;
  /** The array or object that holds it. */
  parent: Node;
  passNode: Node | undefined;
}

export interface FeatureList {
  items: Entry[];
  /** Where the first entry of an empty list goes. */
  container: Node;
  /** Some entry has a pass field with a value that such lists use, or steps. Unrelated data has neither. */
  isConvincing: boolean;
}

interface Found {
  node: Node;
  parent: Node;
  group?: string;
  key?: string;
}

/** For a reader, as plain data. It throws a `FileError` for broken JSON. */
export function parseFeatures(file: string, text: string): { items: Feature[]; isConvincing: boolean } | undefined {
  const list = readFeatures(text, parseJsonc(file, text));
  const plain = ({ node, parent, passNode, ...feature }: Entry): Feature => feature;
  return list && { items: list.items.map(plain), isConvincing: list.isConvincing };
}

/** Undefined if the JSON holds no list of features. */
export function readFeatures(text: string, root: Node): FeatureList | undefined {
  const container = root.type === 'array' ? root : (containerOf(root) ?? root);
  const found = entriesOf(container, undefined, text);
  const isEmptyList = container.type === 'array' && container.children?.length === 0;
  if (found.length === 0 && !isEmptyList) return undefined;
  const lineOf = lineFinder(text);
  const items = found.map((entry, index) => describe(entry, index, text, lineOf));
  return {
    items,
    container,
    isConvincing:
      isEmptyList ||
      items.some(
        ({ node, passNode, status, steps }) =>
          passNode &&
          (member(node, KEYS.title) ?? member(node, ['passes'])) &&
          (passNode.type === 'boolean' || isKnownStatus(status ?? '') || steps.length > 0),
      ),
  };
}

/** The first of `keys` that the object has, with its value. */
export function member(
  node: Node,
  keys: readonly string[],
  accepts: (value: Node) => boolean = (value) => value.type !== 'null',
): [string, Node] | undefined {
  let best: [string, Node] | undefined;
  for (const { children } of node.type === 'object' ? (node.children ?? []) : []) {
    const [key, value] = [String(children?.[0]?.value), children?.[1]];
    const rank = keys.indexOf(key);
    if (rank >= 0 && value && accepts(value) && (!best || rank <= keys.indexOf(best[0]))) best = [key, value];
  }
  return best;
}

const holdsObjects = (node: Node): boolean =>
  (node.type === 'array' ? (node.children ?? []) : membersOf(node).map(([, value]) => value)).some(
    ({ type }) => type === 'object' || type === 'array',
  );

function containerOf(node: Node): Node | undefined {
  const groups = member(node, KEYS.groups, (value) =>
    (value.children ?? []).some(
      (child) =>
        member(child.children?.[1] && child.type === 'property' ? child.children[1] : child, KEYS.list, holdsObjects) ??
        (child.type === 'property' && child.children?.[1]?.type === 'array'),
    ),
  );
  return (member(node, KEYS.list, holdsObjects) ??
    groups ??
    member(node, KEYS.list, ({ type }) => type === 'array'))?.[1];
}

function entriesOf(parent: Node, group: string | undefined, text: string): Found[] {
  const children: [string | undefined, Node][] =
    parent.type === 'array'
      ? (parent.children ?? []).map((child) => [undefined, child])
      : membersOf(parent).filter(([key]) => !NOT_FEATURES.test(key) || /\d/.test(key));
  return children.flatMap(([key, node]): Found[] => {
    if (node.type === 'array') return entriesOf(node, key ?? group, text);
    if (node.type !== 'object') return [];
    const title = scalar(member(node, [...KEYS.title.slice(0, 2), ...KEYS.category, 'id'])?.[1], text);
    // A phase has a status and a list of features; a feature may have a status and a list of tasks.
    const inner = member(
      node,
      member(node, KEYS.pass) ? KEYS.list.slice(0, 6).filter((name) => name !== 'tests') : KEYS.list,
      holdsObjects,
    )?.[1];
    if (inner) return entriesOf(inner, title ?? key ?? group, text);
    const hasTitle = member(node, KEYS.title, ({ type }) => type === 'string') !== undefined;
    const hasPass = member(node, KEYS.pass) !== undefined;
    if (hasPass || (hasTitle && key === undefined)) return [{ node, parent, group, key }];
    return key === undefined ? [] : entriesOf(node, key, text).filter((entry) => member(entry.node, KEYS.pass));
  });
}

/** A number is given as written, since `12.10` is not `12.1`. */
function scalar(node: Node | undefined, text: string): string | undefined {
  if (node?.type === 'number') return text.slice(node.offset, node.offset + node.length);
  return node?.type === 'string' ? oneLine(String(node.value)) || undefined : undefined;
}

function describe(
  { node, parent, group, key }: Found,
  index: number,
  text: string,
  lineOf: (offset: number) => number,
): Entry {
  const value = (keys: readonly string[]): string | undefined =>
    scalar(member(node, keys, (candidate) => scalar(candidate, text) !== undefined)?.[1], text);
  const values = (keys: readonly string[]): string[] => {
    const list = member(node, keys)?.[1];
    return (list?.type === 'array' ? (list.children ?? []) : list ? [list] : []).flatMap(
      (child) =>
        scalar(child, text) ?? scalar(member(child, [...KEYS.title, 'step', 'action', 'text', 'id'])?.[1], text) ?? [],
    );
  };
  const passNode = member(node, KEYS.pass, ({ type }) => type !== 'object' && type !== 'array')?.[1];
  const status = value(['status', 'state']) ?? (passNode?.type === 'string' ? String(passNode.value) : null);
  const ownId = value(KEYS.id) ?? (key !== undefined && !/^\d+$/.test(key) ? key : null);
  const id = ownId ?? String(index + 1);
  const [title = id, description = null] = [value(KEYS.title), value(['description'])];
  const verify: unknown = member(node, ['verify'])?.[1].value;
  return {
    id,
    ownId,
    title,
    detail: description === title ? null : description,
    passes:
      passNode?.value === true ||
      passNode?.value === 1 ||
      (passNode?.type === 'string' && isPassing(String(passNode.value))),
    status,
    category: value(KEYS.category) ?? group ?? null,
    ownCategory: value(KEYS.category) ?? null,
    steps: values(KEYS.steps),
    verify: typeof verify === 'string' && verify.trim() ? verify.trim() : null,
    priority: priorityOf(value(['priority'])),
    dependsOn: values(KEYS.dependsOn),
    line: lineOf(node.offset),
    node,
    parent,
    passNode,
  };
}

function priorityOf(written: string | undefined): number | null {
  const number = /^P?(-?\d+(?:\.\d+)?)/i.exec(written ?? '')?.[1];
  const word = PRIORITY_WORDS.indexOf(
    written
      ?.toLowerCase()
      .replace(/^(?:urgent|highest|must.*)$/, 'critical')
      .replace(/^高$/, 'high')
      .replace(/^(?:normal|中)$/, 'medium')
      .replace(/^低$/, 'low') ?? '',
  );
  return number !== undefined ? Number(number) : word >= 0 ? word : null;
}
