// Computes the id that a stored tree would have without some of its files. Nothing is written, and git runs only for a
// tree that is not a loose object of the store. One that a capture has just changed usually is.
import { gitBytes } from './exec';
import type { Repository } from './repository';
import { inStore } from './store';
import { hashNameOf, objectId, readLooseObject } from './store-files';

const FOLDER_MODE = '40000';

/** `names` are files or folders. Only their parent folders are read. The result may name no object. */
export async function treeIdWithout(repo: Repository, tree: string, names: readonly string[]): Promise<string> {
  return (await prune(repo, tree, names)) ?? objectId(hashNameOf(tree), 'tree', Buffer.alloc(0));
}

/** Undefined if nothing is left. */
async function prune(repo: Repository, tree: string, names: readonly string[]): Promise<string | undefined> {
  const content = readLooseObject(repo, 'tree', tree) ?? (await gitBytes(['cat-file', 'tree', tree], inStore(repo)));
  const kept: Buffer[] = [];
  for (const { mode, name, id, heading } of entriesOf(content, tree.length / 2)) {
    if (names.includes(name)) continue;
    const below = names.filter((other) => other.startsWith(`${name}/`)).map((other) => other.slice(name.length + 1));
    const rest = mode === FOLDER_MODE && below.length > 0 ? await prune(repo, id, below) : id;
    if (rest !== undefined) kept.push(heading, Buffer.from(rest, 'hex'));
  }
  return kept.length === 0 ? undefined : objectId(hashNameOf(tree), 'tree', Buffer.concat(kept));
}

interface Entry {
  mode: string;
  name: string;
  id: string;
  /** The bytes before the id: the mode, a space, the name and a zero. */
  heading: Buffer;
}

function* entriesOf(content: Buffer, idBytes: number): Generator<Entry> {
  for (let start = 0, zero = content.indexOf(0); zero >= 0; zero = content.indexOf(0, start)) {
    const [space, end] = [content.indexOf(' ', start), zero + 1 + idBytes];
    yield {
      mode: content.toString('utf8', start, space),
      name: content.toString('utf8', space + 1, zero),
      id: content.toString('hex', zero + 1, end),
      heading: content.subarray(start, zero + 1),
    };
    start = end;
  }
}
