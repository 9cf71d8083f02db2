// Merges a feature list by entry and by field. Values are copied as text, so comments and the layout stay.
import { getNodeValue, type Node } from 'jsonc-parser';
import { sourceOf } from '../../base/json-layout';
import { parseJsonc } from '../../base/jsonc';
import { lineEndOf } from '../../base/text';
import { isPassing } from '../features/feature';
import { findProperty, KEYS, readFeatures, type FeatureEntry } from '../features/read';
import { similarity } from '../progress/similarity';
import { alignLists, bestLikeness, overlapOf, type Aligned, type Matcher } from './align';
import { planIds, type Renumbered } from './ids';
import { Arbiter, changedSide, laterSide, mapVersions, SIDES, type Side, type Versions } from './versions';

export function mergeFeatureLists(
  file: string,
  texts: Versions<string>,
  arbiter: Arbiter,
): { text: string; renumbered: Renumbered[] } {
  const entries = mapVersions(texts, (text, name) =>
    name === 'base' && !text.trim() ? [] : (readFeatures(text, parseJsonc(file, text))?.items ?? []),
  );
  const { changes, renumbered } = planIds(
    mapVersions(entries, (list) => list.map((entry) => ({ id: idOf(entry), title: entry.title }))),
  );
  const sources = mapVersions(texts, (text, name) => withFeatureIds(text, entries[name], changes[name]));
  const [ours, theirs] = [valueIn(file, sources.ours), valueIn(file, sources.theirs)];
  const base = sources.base.trim() ? valueIn(file, sources.base) : undefined;
  const around = (value: Value | undefined): string[] =>
    value ? [value.text.slice(0, value.node.offset), value.text.slice(value.node.offset + value.node.length)] : [];
  const frames = mapVersions({ base, ours, theirs }, around);
  const [before = '', after = ''] = frames[changedSide(mapVersions(frames, String)) ?? 'ours'];
  return { text: before + mergeValues({ base, ours, theirs }, arbiter) + after, renumbered };
}

/** In an object keyed by position, the key is all that can collide. */
function idOf({ ownId, node }: FeatureEntry): string | null {
  return ownId ?? (node.parent?.type === 'property' ? String(node.parent.children?.[0]?.value) : null);
}

function withFeatureIds(text: string, entries: readonly FeatureEntry[], changes: ReadonlyMap<string, string>): string {
  const mentions = entries.flatMap(({ node }) => {
    const dependencies = findProperty(node, KEYS.dependsOn)?.[1];
    const key = node.parent?.type === 'property' ? node.parent.children?.[0] : undefined;
    return [key, findProperty(node, KEYS.id)?.[1], ...(dependencies?.children ?? [dependencies])].flatMap(
      (one) => one ?? [],
    );
  });
  return mentions
    .sort((a, b) => b.offset - a.offset)
    .reduce((edited, node) => {
      const id = changes.get(node.type === 'string' ? String(node.value) : sourceOf(text, node));
      const written = node.type === 'string' ? JSON.stringify(id) : id;
      return id === undefined
        ? edited
        : edited.slice(0, node.offset) + (written ?? '') + edited.slice(node.offset + node.length);
    }, text);
}

/** A node, with the text that it points into. */
interface Value {
  node: Node;
  text: string;
}

/** An element of an array, or a member of an object. */
interface Child extends Value {
  key: string;
  /** The space and comments above it, and a member's name. */
  before: string;
  name: string;
  /** A comment on the rest of its line. */
  after: string;
}

type Both<T> = Aligned<T> & Record<Side, T>;

function valueIn(file: string, text: string): Value {
  return { node: parseJsonc(file, text), text };
}

function written({ text, node }: Value): string {
  return sourceOf(text, node);
}

/** Equal for values that differ only in layout. */
function meaningOf(value: Value | undefined): string | undefined {
  return value && (value.node.type === 'number' ? written(value) : JSON.stringify(getNodeValue(value.node)));
}

function mergeValues(values: Both<Value>, arbiter: Arbiter, key = ''): string {
  const { ours, theirs } = values;
  const unchanged = changedSide(
    mapVersions<Value | undefined, string | undefined>(values, (value) => value && written(value)),
  );
  if (unchanged) return written(values[unchanged]);
  if (ours.node.children && ours.node.type === theirs.node.type && !isReplaced(values)) {
    return mergeContainers(values, arbiter);
  }
  const words = { ours: written(ours), theirs: written(theirs) };
  const passing = SIDES.find((side) => KEYS.pass.includes(key) && isPassing(String(values[side].node.value)));
  const side =
    changedSide(mapVersions<Value | undefined, string | undefined>(values, meaningOf)) ?? passing ?? laterSide(words);
  return words[side ?? arbiter.settle(words)];
}

/** Whether just one side has put another feature under the entry's id. The other side's changes were to the old one. */
function isReplaced(values: Both<Value>): boolean {
  const titles = mapVersions<Value | undefined, string>(values, (value) =>
    value?.node.type === 'object' ? String(findProperty(value.node, KEYS.title)?.[1].value ?? '') : '',
  );
  const changed = SIDES.filter((side) => titles[side] !== titles.base);
  return titles.base !== '' && changed.length === 1 && changed.every((side) => !similarity(titles.base, titles[side]));
}

const LAYOUT = String.raw`(?:\s|\/\/.*|\/\*[^]*?\*\/)*`;

/** `closing` is what follows the last child's line. */
function childrenOf(value: Value | undefined): { children: Child[]; hasTrailingComma: boolean; closing: string } {
  if (!value?.node.children) return { children: [], hasTrailingComma: false, closing: '' };
  const { text, node: parent } = value;
  const nodes = value.node.children;
  const between = [...nodes, undefined].map((node, index) => {
    const previous = nodes[index - 1];
    const gap = text.slice(
      previous ? previous.offset + previous.length : parent.offset + 1,
      node?.offset ?? parent.offset + parent.length - 1,
    );
    const bare = gap.replace(new RegExp(`^(${LAYOUT}),`), '$1');
    const after = previous ? (/^[^\r\n]*(?=[\r\n])/.exec(bare)?.[0] ?? '') : '';
    return { after, before: bare.slice(after.length), hasComma: bare !== gap };
  });
  const children = nodes.map((child, index): Child => {
    const [name, node = child] = child.type === 'property' ? (child.children ?? []) : [];
    const key = name ? String(name.value) : keyOfElement({ node, text });
    const layout = { before: between[index]?.before ?? '', after: between[index + 1]?.after ?? '' };
    return { node, text, key, name: text.slice(child.offset, node.offset), ...layout };
  });
  return { children, hasTrailingComma: between.at(-1)?.hasComma ?? false, closing: between.at(-1)?.before ?? '' };
}

/** An entry or a group is known by its id, else by its title. Nested arrays all have the same key. */
function keyOfElement({ node, text }: Value): string {
  const name = node.type === 'object' ? (findProperty(node, KEYS.id) ?? findProperty(node, KEYS.title))?.[1] : node;
  return name && !name.children ? sourceOf(text, name) : '';
}

function partsOf({ node, text }: Value): string[] {
  return (node.children ?? []).map((child) => sourceOf(text, child));
}

const ELEMENTS: Matcher<Child> = {
  key: ({ key }) => key,
  content: (child) => child.name + written(child),
  overlap: (one, other) => overlapOf(partsOf(one), partsOf(other)),
  rewording(old, now) {
    if (old.name || findProperty(old.node, KEYS.id)) return 0;
    const steps = (child: Child): string | undefined => {
      const node = findProperty(child.node, KEYS.steps, ({ children }) => Boolean(children?.length))?.[1];
      return meaningOf(node && { node, text: child.text });
    };
    return bestLikeness(similarity(old.key, now.key), Number(steps(old) !== undefined && steps(old) === steps(now)));
  },
  mayReplace: ({ name }) => name === '',
};

function mergeContainers(values: Both<Value>, arbiter: Arbiter): string {
  const lists = mapVersions<Value | undefined, ReturnType<typeof childrenOf>>(values, childrenOf);
  const merged = alignLists(
    mapVersions(lists, ({ children }) => children),
    ELEMENTS,
  ).flatMap((aligned) => mergeChild(aligned, arbiter));
  const model = lists.ours.children.length > 0 ? lists.ours : lists.theirs;
  const [first, second] = model.children;
  const body = merged.map(({ before, source, after }, index) => {
    // On one line, the space before a child depends only on whether it is the first.
    const isPlain = /^ ?$/.test(before) && /^ ?$/.test(first?.before ?? '');
    const space =
      index === 0
        ? first?.before
        : (second?.before ?? (/^\S+$/.test(written(values.ours)) && first?.node.children ? '' : ' '));
    return `${isPlain ? (space ?? '') : before}${source}${index < merged.length - 1 || model.hasTrailingComma ? ',' : ''}${after}`;
  });
  const source = written(values.ours);
  const breaksLine = merged.at(-1)?.after && !/[\r\n]/.test(model.closing);
  return (
    source.charAt(0) +
    body.join('') +
    (breaksLine ? lineEndOf(values.ours.text) : '') +
    (body.length > 0 ? model.closing : '') +
    source.slice(-1)
  );
}

function mergeChild(aligned: Aligned<Child>, arbiter: Arbiter): { before: string; source: string; after: string }[] {
  const { base, ours, theirs } = aligned;
  if (ours && theirs) {
    const layout = (part: 'before' | 'after'): string =>
      ({ ours, theirs })[changedSide(mapVersions(aligned, (child) => child?.[part])) ?? 'ours'][part];
    const source = ours.name + mergeValues({ base, ours, theirs }, arbiter, ours.key);
    return [{ before: layout('before'), source, after: layout('after') }];
  }
  // To remove what the other side has changed is a disagreement.
  const side =
    changedSide(mapVersions(aligned, meaningOf)) ??
    arbiter.settle({ ours: ours?.key ?? '', theirs: theirs?.key ?? '' });
  const kept = aligned[side];
  return kept ? [{ before: kept.before, source: kept.name + written(kept), after: kept.after }] : [];
}
