// Adds and removes Baton's entries in a JSON settings file, without changing any other byte.
import { isDeepStrictEqual } from 'node:util';
import { findNodeAtLocation, getNodePath, getNodeValue, type Node } from 'jsonc-parser';
import { FileError } from '../../../base/errors';
import { DEFAULT_FORMATTING, type Formatting } from '../../../base/formatting';
import { arrayAt, numberAt, stringAt, tryParse } from '../../../base/json';
import { endOf, inlineText, sourceOf, valueOf } from '../../../base/json-layout';
import { appendChild, parseJsonc, removeChild, replaceValue } from '../../../base/jsonc';
import { msg } from '../../../base/message';
import { lineFinder } from '../../../base/text';

export interface JsonEntry {
  /** The path of the entry, or of the array that contains it. */
  path: string[];
  inArray: boolean;
  value: unknown;
  /** Whether a value is this entry, possibly written by another version of Baton or on another machine. */
  recognises(value: unknown): boolean;
  /** The agent still counts as connected without it. */
  isOptional?: boolean;
  /** For a group that the user may add to: the key of the group's list, and Baton's own member of that list. */
  member?: Pick<JsonEntry, 'value' | 'recognises'> & { key: string };
}

/** Identifies a key, or an entry in an array. */
type Pointer = string;

function pointerTo(path: readonly string[], inArray = false): Pointer {
  return JSON.stringify(inArray ? [...path, '-'] : path);
}

/** `added` lists new entries, new containers and layout changes. `earlier` is `added` from the previous Connect. */
export function withEntries(
  file: string,
  old: string | undefined,
  entries: readonly JsonEntry[],
  formatting = DEFAULT_FORMATTING,
  earlier: readonly string[] = [],
): { text: string; added: string[] } {
  const start = old?.trim() ? old : `{}${formatting.lineEnd}`;
  const own = entries.filter(({ path, inArray }) => earlier.includes(pointerTo(path, inArray)));
  let text = withShortArraysFolded(file, start, own, formatting);
  const added: Pointer[] = [];
  for (const entry of entries) {
    const { path, inArray, value } = entry;
    const containers = inArray ? path : path.slice(0, -1);
    containers.forEach((key, depth) => {
      const parent = container(file, text, containers.slice(0, depth), 'object');
      if (findNodeAtLocation(parent, [key])) return;
      text = appendChild(text, parent, inArray && depth === path.length - 1 ? [] : {}, key, formatting);
      added.push(pointerTo(path.slice(0, depth + 1)));
    });
    const parent = container(file, text, containers, inArray ? 'array' : 'object');
    const present = inArray ? ownElements(parent, entry)[0] : findNodeAtLocation(parent, path.slice(-1));
    const [shared] = present ? [] : sharedMembers(parent, entry);
    if (shared && entry.member) {
      const { value: member } = entry.member;
      if (!isDeepStrictEqual(plain(shared), member)) text = replaceValue(text, shared, member, formatting);
    } else if (!present) {
      text = appendChild(text, parent, value, inArray ? undefined : path.at(-1), formatting);
      added.push(pointerTo(path, inArray));
    } else if (!entry.recognises(plain(present))) {
      const message = msg`"${path.join('.')}" is not Baton’s, so nothing was written. Rename or remove it.`;
      throw new FileError(file, lineFinder(text)(present.offset), message);
    } else if (!isDeepStrictEqual(plain(present), value)) text = replaceValue(text, present, value, formatting);
  }
  return { text, added: [...added, ...layoutRecords(file, start, text)] };
}

/** Release 0.1.0 put each array element on its own line, which formatters reject. This rewrites such entries. */
function withShortArraysFolded(file: string, old: string, own: readonly JsonEntry[], formatting: Formatting): string {
  const spreadIn = (text: string): Node[] =>
    own.flatMap((entry) => {
      const node = findNodeAtLocation(parseJsonc(file, text), entry.path);
      if (!node) return [];
      const isAllOwn = entry.inArray
        ? node.children?.length === 1 && ownElements(node, entry).length === 1
        : entry.recognises(plain(node));
      const source = sourceOf(text, node);
      return isAllOwn && /\[\s*\n\s*"/.test(source) && tryParse(source) !== undefined ? [node] : [];
    });
  // Start from the last node, so that the offsets of the others stay valid.
  const nodes = spreadIn(old).sort((a, b) => b.offset - a.offset);
  return nodes.reduce((text, { offset }) => {
    const spread = spreadIn(text);
    const node = spread.find((other) => other.offset === offset);
    return node ? replaceValue(text, node, plain(node), formatting, spread) : text;
  }, old);
}

/** Removes the entries and emptied containers that `added` lists. Without `added`, it removes all of them. */
export function withoutEntries(
  file: string,
  old: string,
  entries: readonly JsonEntry[],
  added: readonly string[] | undefined,
): string {
  const wasAdded = (pointer: Pointer): boolean => added?.includes(pointer) ?? true;
  let text = old;
  const nodeAt = (path: string[]): Node | undefined => findNodeAtLocation(parseJsonc(file, text), path);
  for (const entry of old.trim() ? entries.toReversed() : []) {
    const { path, inArray } = entry;
    const findOwn = (): Node | undefined => {
      const node = nodeAt(path);
      if (!node) return undefined;
      if (inArray) return ownElements(node, entry).at(-1) ?? sharedMembers(node, entry).at(-1);
      return entry.recognises(plain(node)) ? node.parent : undefined;
    };
    let own = findOwn();
    if (!own || !wasAdded(pointerTo(path, inArray))) continue;
    // Release 0.1.0 added its hook a second time if the user had added a hook to the first one's group.
    for (; own; own = entry.member && findOwn()) text = removeChild(text, own);
    for (let depth = path.length; depth > 0; depth--) {
      const holder = nodeAt(path.slice(0, depth));
      if (holder?.parent && holder.children?.length === 0 && wasAdded(pointerTo(path.slice(0, depth)))) {
        text = removeChild(text, holder.parent);
      }
    }
  }
  return text === old ? old : restoreLayout(file, text, added ?? []);
}

/** Whether the file has any version of the entry. */
export function hasEntry(file: string, text: string, entry: JsonEntry): boolean {
  const node = text.trim() ? findNodeAtLocation(parseJsonc(file, text), entry.path) : undefined;
  if (!node) return false;
  return entry.inArray
    ? ownElements(node, entry).length + sharedMembers(node, entry).length > 0
    : entry.recognises(plain(node));
}

function ownElements(array: Node, entry: JsonEntry): Node[] {
  return array.type === 'array' ? (array.children ?? []).filter((child) => entry.recognises(plain(child))) : [];
}

/** Baton's members in the groups that also contain the user's members. */
function sharedMembers(array: Node, entry: JsonEntry): Node[] {
  const { member } = entry;
  if (!member || array.type !== 'array') return [];
  return (array.children ?? [])
    .filter((group) => !entry.recognises(plain(group)))
    .flatMap((group) => findNodeAtLocation(group, [member.key])?.children ?? [])
    .filter((child) => member.recognises(plain(child)));
}

function container(file: string, text: string, path: string[], type: 'object' | 'array'): Node {
  const node = findNodeAtLocation(parseJsonc(file, text), path);
  if (node?.type === type) return node;
  const name = path.length > 0 ? `"${path.join('.')}"` : msg`The file`;
  const message =
    type === 'object'
      ? msg`${name} must be a JSON object, so nothing was written.`
      : msg`${name} must be a JSON array, so nothing was written.`;
  throw new FileError(file, lineFinder(text)(node?.offset ?? 0), message);
}

/** The parser's objects have no prototype, so a strict comparison with plain objects would fail. */
function plain(node: Node): unknown {
  return structuredClone<unknown>(getNodeValue(node));
}

/**
 * Adding an entry can expand the user's one-line object or array. This records the layout of each such container, inner
 * ones first and without its content, so that Disconnect can restore it.
 */
function layoutRecords(file: string, old: string, text: string): string[] {
  const root = parseJsonc(file, text);
  return containersIn(parseJsonc(file, old)).flatMap((node) => {
    const before = sourceOf(old, node);
    const padding = /^\s*/.exec(before.slice(1))?.[0] ?? '';
    const at = getNodePath(node);
    const now = findNodeAtLocation(root, at);
    const after = now ? sourceOf(text, now) : before;
    const isSpread = node.children?.length ? !before.includes('\n') && /^.\r?\n/.test(after) : padding !== '';
    return isSpread && after !== before && inlineText(old, node, padding) === before
      ? [JSON.stringify({ at, padding, length: before.length })]
      : [];
  });
}

/** Collapses the recorded containers again. One that has grown since stays expanded, as its line might be too long. */
function restoreLayout(file: string, spread: string, records: readonly string[]): string {
  return records.map(tryParse).reduce<string>((text, record) => {
    const padding = stringAt(record, 'padding');
    const path = arrayAt(record, 'at').filter((key) => typeof key === 'string' || typeof key === 'number');
    const node = padding === undefined ? undefined : findNodeAtLocation(parseJsonc(file, text), path);
    const folded = node?.children && inlineText(text, node, padding ?? '');
    return node && folded && folded.length <= (numberAt(record, 'length') ?? 0)
      ? text.slice(0, node.offset) + folded + text.slice(endOf(node))
      : text;
  }, spread);
}

function containersIn(node: Node): Node[] {
  return node.children ? [...node.children.flatMap((child) => containersIn(valueOf(child))), node] : [];
}
