// Puts Baton's entries into a JSON settings file and takes them out again, leaving every other byte as it is.
import { isDeepStrictEqual } from 'node:util';
import { findNodeAtLocation, getNodeValue, type Node } from 'jsonc-parser';
import { FileError } from '../../base/errors';
import { DEFAULT_FORMATTING, type Formatting } from '../../base/formatting';
import { tryParse } from '../../base/json';
import { sourceOf } from '../../base/json-layout';
import { appendChild, parseJsonc, removeChild, replaceValue } from '../../base/jsonc';
import { lineFinder } from '../../base/text';
import { foldRecords, refolded } from './refold';

export interface JsonEntry {
  /** The keys that lead to it, or to its array. */
  path: string[];
  inArray: boolean;
  value: unknown;
  /** Whether a value is this entry, perhaps as another version or another machine wrote it. */
  recognises(value: unknown): boolean;
  /** Where it is a group to which the user may add: the group's list, and Baton's one member of that. */
  member?: Pick<JsonEntry, 'value' | 'recognises'> & { key: string };
}

/** Names a key, or an entry's place in its array. */
type Pointer = string;

function pointerTo(path: readonly string[], inArray = false): Pointer {
  return JSON.stringify(inArray ? [...path, '-'] : path);
}

/** `added` names what was not there before, containers included, and what was spread. `earlier` is that of the last time. */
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
      throw new FileError(
        file,
        lineFinder(text)(present.offset),
        `"${path.join('.')}" is not Baton’s, so nothing was written. Rename or remove it.`,
      );
    } else if (!isDeepStrictEqual(plain(present), value)) text = replaceValue(text, present, value, formatting);
  }
  return { text, added: [...added, ...foldRecords(file, start, text)] };
}

/** Release 0.1.0 gave each element of an array a line, which formatters reject. This writes such entries anew. */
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
  // From the last, so that the others stay where they are.
  const nodes = spreadIn(old).sort((a, b) => b.offset - a.offset);
  return nodes.reduce((text, { offset }) => {
    const spread = spreadIn(text);
    const node = spread.find((other) => other.offset === offset);
    return node ? replaceValue(text, node, plain(node), formatting, spread) : text;
  }, old);
}

/** Removes the entries, and the containers that they leave empty, as far as `added` names them. With no record, all go. */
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
    // Release 0.1.0 added its hook a second time if the user had joined the first one's group.
    for (; own; own = entry.member && findOwn()) text = removeChild(text, own);
    for (let depth = path.length; depth > 0; depth--) {
      const holder = nodeAt(path.slice(0, depth));
      if (holder?.parent && holder.children?.length === 0 && wasAdded(pointerTo(path.slice(0, depth)))) {
        text = removeChild(text, holder.parent);
      }
    }
  }
  return text === old ? old : refolded(file, text, added ?? []);
}

/** Whether the file has the entry, in whatever version. */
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

/** Baton's members of those groups that hold the user's too. */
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
  const name = path.length > 0 ? `"${path.join('.')}"` : 'The file';
  throw new FileError(
    file,
    lineFinder(text)(node?.offset ?? 0),
    `${name} must be a JSON ${type}, so nothing was written.`,
  );
}

/** The parser's objects have no prototype, which a strict comparison would notice. */
function plain(node: Node): unknown {
  return structuredClone<unknown>(getNodeValue(node));
}
