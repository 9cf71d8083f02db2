// Reads and compares stored trees. Paths here are from the top of the work tree.
import { git, gitBytes, GitError, listPaths, type GitOptions } from './exec';
import type { Repository } from './repository';
import { inProjectWithStore, inStore } from './store';

export const MODES = { executable: '100755', link: '120000', submodule: '160000' };

export interface TreeEntry {
  mode: string;
  id: string;
}

export interface Difference {
  name: string;
  before: TreeEntry | undefined;
  after: TreeEntry | undefined;
}

/** `from` and `to` are anything that names a tree. */
export async function diffTrees(
  repo: Repository,
  from: string,
  to: string,
  scope: string[] = [],
): Promise<Difference[]> {
  const flags = ['-r', '-z', '--raw', '--no-renames', '--no-abbrev', '--ignore-submodules=none'];
  const fields = await listPaths(
    ['diff-tree', ...flags, `${from}^{tree}`, `${to}^{tree}`, ...scope],
    inProjectWithStore(repo),
  );
  const stored = (mode = '', id = ''): TreeEntry | undefined => (/^0+$/.test(mode) ? undefined : { mode, id });
  return fields.flatMap((field, index) => {
    if (index % 2 === 1) return [];
    const [oldMode, newMode, oldId, newId] = field.slice(1).split(' ');
    return [{ name: fields[index + 1] ?? '', before: stored(oldMode, oldId), after: stored(newMode, newId) }];
  });
}

export function namesOf(differences: readonly Difference[]): string[] {
  return differences.map(({ name }) => name);
}

export function namesIn(repo: Repository, tree: string): Promise<string[]> {
  return listPaths(['ls-tree', '-r', '-z', '--name-only', tree], inStore(repo));
}

export async function emptyTree(repo: Repository): Promise<string> {
  return (await git(['mktree'], { cwd: repo.top })).trim();
}

/** Undefined if `object` names no file. */
export async function readBlob(repo: Repository, object: string): Promise<Buffer | undefined> {
  try {
    return await gitBytes(['cat-file', 'blob', object], inProjectWithStore(repo));
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

/** Reads several blobs with one git process. `buffer`, if given, receives git's output and must be large enough. */
export async function readBlobs(
  options: GitOptions,
  objects: readonly string[],
  buffer?: Buffer,
): Promise<(Buffer | undefined)[]> {
  const input = objects.map((object) => `${object}\n`).join('');
  let filled = 0;
  const onOutput = buffer && ((chunk: Buffer) => (filled += chunk.copy(buffer, filled)));
  const collected = await gitBytes(['cat-file', '--batch'], { ...options, input, onOutput });
  const output = buffer ?? collected;
  let end = 0;
  return objects.map(() => {
    const start = output.indexOf('\n', end) + 1;
    const [, type, size] = /^\w+ (\w+) (\d+)\n$/.exec(output.toString('utf8', end, start)) ?? [];
    end = size === undefined ? start : start + Number(size) + 1;
    return type === 'blob' ? output.subarray(start, end - 1) : undefined;
  });
}
