// Edits feature lists using their own keys and status words. Only the affected values change.
import { BatonError, FileError } from '../../base/errors';
import type { Formatting } from '../../base/formatting';
import { appendChild, parseJsonc, replaceValue } from '../../base/jsonc';
import { msg } from '../../base/message';
import { oneLine } from '../../base/text';
import { findByRef, isWaiting, type FeatureRef } from './feature';
import { findProperty, KEYS, readFeatures, type FeatureEntry, type FeatureList } from './read';

export interface NewFeature {
  title: string;
  category?: string;
  steps: readonly string[];
}

/** Pass and fail words, for a file that so far uses only one word of a pair. */
const PAIRS = [
  ['passing', 'failing'],
  ['pass', 'fail'],
  ['passed', 'failed'],
  ['done', 'pending'],
  ['completed', 'pending'],
  ['complete', 'pending'],
  ['true', 'false'],
  ['已完成', '未开始'],
] as const;

export function setPasses(
  file: string,
  text: string,
  feature: FeatureRef,
  passes: boolean,
  formatting?: Formatting,
): string {
  const list = listIn(file, text);
  const entry = entryIn(file, list, feature);
  if (entry.passes === passes) return text;
  const value = passValue(list, entry, passes);
  return entry.passNode
    ? replaceValue(text, entry.passNode, value, formatting)
    : appendChild(text, entry.node, value, passKey(list), formatting);
}

/** Undefined if the entry's `verify` field contains something other than a command, which must not be lost. */
export function setCommand(
  file: string,
  text: string,
  feature: FeatureRef,
  command: string,
  formatting?: Formatting,
): string | undefined {
  const { node } = entryIn(file, listIn(file, text), feature);
  const [, old] = findProperty(node, ['verify'], () => true) ?? [];
  if (!old) return appendChild(text, node, command, 'verify', formatting);
  return old.type === 'string' || old.type === 'null' ? replaceValue(text, old, command, formatting) : undefined;
}

export function addFeature(
  file: string,
  text: string,
  { title, category, steps }: NewFeature,
  formatting?: Formatting,
): string {
  const list = listIn(file, text);
  const model =
    list.items.findLast((item) => item.category === category && item.parent !== list.container) ?? list.items.at(-1);
  if (!model) {
    const first = { category: category ?? 'functional', description: oneLine(title), steps, passes: false };
    return appendChild(text, list.container, first, undefined, formatting);
  }

  const keyOf = (keys: readonly string[]): string | undefined => findProperty(model.node, keys)?.[0];
  const id = nextId(list, model);
  const isGrouped = model.category === category && !keyOf(KEYS.category);
  const values: [string | undefined, unknown][] = [
    [keyOf(KEYS.id), findProperty(model.node, KEYS.id)?.[1].type === 'number' ? Number(id) : id],
    [isGrouped ? undefined : (keyOf(KEYS.category) ?? 'category'), category],
    [keyOf(KEYS.title) ?? 'description', oneLine(title)],
    [
      findProperty(model.node, KEYS.steps, ({ type }) => type === 'array')?.[0] ??
        (steps.length > 0 ? 'steps' : undefined),
      steps,
    ],
    [
      findProperty(model.node, ['priority'], ({ type }) => type === 'number')?.[0],
      list.items.reduce((last, item) => Math.max(last, item.priority ?? 0), 0) + 1,
    ],
    [keyOf(KEYS.pass) ?? passKey(list), passValue(list, model, false)],
  ];
  const position = (key: string): number => findProperty(model.node, [key])?.[1].offset ?? Infinity;
  const entry = Object.fromEntries(
    values
      .flatMap(([key, value]) => (key === undefined || value === undefined ? [] : [[key, value] as const]))
      .sort(([a], [b]) => position(a) - position(b) || 0),
  );
  const key = model.parent.type === 'object' ? nextKey(model, id) : undefined;
  return appendChild(text, model.parent, entry, key, formatting);
}

function listIn(file: string, text: string): FeatureList {
  const list = readFeatures(text, parseJsonc(file, text));
  if (!list) throw new FileError(file, 1, msg`This file contains no list of features, so nothing was written.`);
  return list;
}

function entryIn(file: string, { items }: FeatureList, feature: FeatureRef): FeatureEntry {
  const entry = findByRef(items, feature);
  if (!entry) throw new BatonError('usage', msg`${file} no longer has feature ${feature.id} “${feature.title}”.`);
  return entry;
}

function passKey({ items }: FeatureList): string {
  return items.map(({ node }) => findProperty(node, KEYS.pass)?.[0]).find((key) => key !== undefined) ?? 'passes';
}

/** The value that this file uses for passing or failing. */
function passValue({ items }: FeatureList, entry: FeatureEntry, passes: boolean): unknown {
  const type = (entry.passNode ?? items.find((item) => item.passNode)?.passNode)?.type;
  if (type === 'number') return Number(passes);
  if (type !== 'string') return passes;
  const written = items.flatMap(({ passNode, passes: passing }) =>
    passNode?.type === 'string' ? [{ word: String(passNode.value), passing }] : [],
  );
  const own = written.find(({ word, passing }) => (passes ? passing : isWaiting(word)));
  const pair = PAIRS.find((words) => written.some(({ word }) => word.toLowerCase() === words[passes ? 1 : 0]));
  return own?.word ?? pair?.[passes ? 0 : 1] ?? (passes ? 'done' : 'pending');
}

/** The next id with the model's prefix and zero padding. */
function nextId({ items }: FeatureList, model: FeatureEntry): string {
  const [, prefix = 'feature-', digits = ''] =
    /^(\D*)(\d+)(?:\.\d+)?$/.exec(model.id) ?? /^(.*\D)(\d+)$/.exec(model.id) ?? /^(\D*)(\d+)/.exec(model.id) ?? [];
  const highest = items.reduce(
    (most, { id }) => (id.startsWith(prefix) ? Math.max(most, parseInt(id.slice(prefix.length), 10) || 0) : most),
    digits ? 0 : items.length,
  );
  return prefix + String(highest + 1).padStart(digits.length, '0');
}

/** The next number in an object keyed "0", "1", …; otherwise the id. */
function nextKey({ parent }: FeatureEntry, id: string): string {
  const keys = (parent.children ?? [])
    .map((property) => Number(property.children?.[0]?.value))
    .filter(Number.isInteger);
  return keys.length > 0 ? String(keys.reduce((most, key) => Math.max(most, key)) + 1) : id;
}
