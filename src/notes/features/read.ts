// Reads a feature list in any supported JSON format, keeping each value's position in the text.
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

export interface FeatureEntry extends Feature {
  node: Node;
  /** The array or object that contains the entry. */
  parent: Node;
  passNode: Node | undefined;
}

export interface FeatureList {
  items: FeatureEntry[];
  /** Where the first entry of an empty list goes. */
  container: Node;
  /** The list is empty, or an entry has a typical pass value or steps. This rules out unrelated data. */
  isConvincing: boolean;
}

interface Found {
  node: Node;
  parent: Node;
  group?: string;
  key?: string;
}

/** The features as plain data. Throws a `FileError` for invalid JSON. */
export function parseFeatures(file: string, text: string): { items: Feature[]; isConvincing: boolean } | undefined {
  const list = readFeatures(text, parseJsonc(file, text));
  const plain = ({ node, parent, passNode, ...feature }: FeatureEntry): Feature => feature;
  return list && { items: list.items.map(plain), isConvincing: list.isConvincing };
}

/** Undefined if the JSON contains no feature list. */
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
          (findProperty(node, KEYS.title) ?? findProperty(node, ['passes'])) &&
          (passNode.type === 'boolean' || isKnownStatus(status ?? '') || steps.length > 0),
      ),
  };
}

/** The first of `keys` that the object has, with its value. */
export function findProperty(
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

const containsObjects = (node: Node): boolean =>
  (node.type === 'array' ? (node.children ?? []) : membersOf(node).map(([, value]) => value)).some(
    ({ type }) => type === 'object' || type === 'array',
  );

function containerOf(node: Node): Node | undefined {
  const groups = findProperty(node, KEYS.groups, (value) =>
    (value.children ?? []).some(
      (child) =>
        findProperty(
          child.children?.[1] && child.type === 'property' ? child.children[1] : child,
          KEYS.list,
          containsObjects,
        ) ??
        (child.type === 'property' && child.children?.[1]?.type === 'array'),
    ),
  );
  return (findProperty(node, KEYS.list, containsObjects) ??
    groups ??
    findProperty(node, KEYS.list, ({ type }) => type === 'array'))?.[1];
}

function entriesOf(parent: Node, group: string | undefined, text: string): Found[] {
  const children: [string | undefined, Node][] =
    parent.type === 'array'
      ? (parent.children ?? []).map((child) => [undefined, child])
      : membersOf(parent).filter(([key]) => !NOT_FEATURES.test(key) || /\d/.test(key));
  return children.flatMap(([key, node]): Found[] => {
    if (node.type === 'array') return entriesOf(node, key ?? group, text);
    if (node.type !== 'object') return [];
    const title = scalar(findProperty(node, [...KEYS.title.slice(0, 2), ...KEYS.category, 'id'])?.[1], text);
    // A phase has a status and a list of features; a feature may have a status and a list of tasks.
    const inner = findProperty(
      node,
      findProperty(node, KEYS.pass) ? KEYS.list.slice(0, 6).filter((name) => name !== 'tests') : KEYS.list,
      containsObjects,
    )?.[1];
    if (inner) return entriesOf(inner, title ?? key ?? group, text);
    const hasTitle = findProperty(node, KEYS.title, ({ type }) => type === 'string') !== undefined;
    const hasPass = findProperty(node, KEYS.pass) !== undefined;
    if (hasPass || (hasTitle && key === undefined)) return [{ node, parent, group, key }];
    return key === undefined ? [] : entriesOf(node, key, text).filter((entry) => findProperty(entry.node, KEYS.pass));
  });
}

/** Returns a number as written, because the id `12.10` is not `12.1`. */
function scalar(node: Node | undefined, text: string): string | undefined {
  if (node?.type === 'number') return text.slice(node.offset, node.offset + node.length);
  return node?.type === 'string' ? oneLine(String(node.value)) || undefined : undefined;
}

function describe(
  { node, parent, group, key }: Found,
  index: number,
  text: string,
  lineOf: (offset: number) => number,
): FeatureEntry {
  const value = (keys: readonly string[]): string | undefined =>
    scalar(findProperty(node, keys, (candidate) => scalar(candidate, text) !== undefined)?.[1], text);
  const values = (keys: readonly string[]): string[] => {
    const list = findProperty(node, keys)?.[1];
    return (list?.type === 'array' ? (list.children ?? []) : list ? [list] : []).flatMap(
      (child) =>
        scalar(child, text) ??
        scalar(findProperty(child, [...KEYS.title, 'step', 'action', 'text', 'id'])?.[1], text) ??
        [],
    );
  };
  const passNode = findProperty(node, KEYS.pass, ({ type }) => type !== 'object' && type !== 'array')?.[1];
  const status = value(['status', 'state']) ?? (passNode?.type === 'string' ? String(passNode.value) : null);
  const ownId = value(KEYS.id) ?? (key !== undefined && !/^\d+$/.test(key) ? key : null);
  const id = ownId ?? String(index + 1);
  const [title = id, description = null] = [value(KEYS.title), value(['description'])];
  const verify: unknown = findProperty(node, ['verify'])?.[1].value;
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
