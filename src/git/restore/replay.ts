// Applies pulled and merged changes to the tree that is being restored, so that the restore does not remove them.
import { chmod, readFile, readlink } from 'node:fs/promises';
import path from 'node:path';
import { entryAt } from '../../base/paths';
import { tryGit } from '../exec';
import { scope } from '../repository';
import { addPaths, inStore, removePaths, writeTree } from '../store';
import { diffTrees, MODES, namesIn, namesOf, type Difference } from '../trees';
import type { IncomingRange } from './incoming';
import { checkOut, checkOutFiltered, openTree, type Stage } from './stage';

export interface ReplayedTree {
  tree: string;
  merged: Set<string>;
  /** The files whose merged changes conflict with the restore. They are unchanged in `tree`. */
  conflicted: Set<string>;
}

export async function replayIncoming(
  stage: Stage,
  tree: string,
  incoming: readonly IncomingRange[],
  wants: (name: string) => boolean,
): Promise<ReplayedTree> {
  const { repo } = stage;
  const steps: (IncomingRange & { changes: Difference[] })[] = [];
  for (const { from, to } of incoming) {
    const changes = (await diffTrees(repo, from, to, scope(repo))).filter(
      ({ name, before, after }) => wants(name) && before?.mode !== MODES.submodule && after?.mode !== MODES.submodule,
    );
    if (changes.length > 0) steps.push({ from, to, changes });
  }
  const touched = new Set(steps.flatMap(({ changes }) => namesOf(changes)));
  const conflicted = new Set<string>();
  if (touched.size === 0) return { tree, merged: new Set(), conflicted };

  const held = (await namesIn(repo, tree)).filter((name) => touched.has(name));
  const original = await checkOut(stage, tree, held);
  /** For each changed file: the folder with its newest version. The file is missing there if it was deleted. */
  const newest = new Map<string, string>();
  for (const { from, to, changes } of steps) {
    const side = (commit: string, key: 'before' | 'after'): Promise<string> =>
      checkOutFiltered(stage, commit, namesOf(changes.filter((change) => change[key])));
    const [base, theirs] = await Promise.all([side(from, 'before'), side(to, 'after')]);
    for (const { name } of changes.filter((change) => !conflicted.has(change.name))) {
      const result = await mergeFile(name, { ours: newest.get(name) ?? original, base, theirs });
      if (result === 'conflict') conflicted.add(name);
      else if (result !== 'present') newest.set(name, result.folder);
    }
  }

  const merged = [...newest].filter(([name]) => !conflicted.has(name));
  const { index, files } = await openTree(stage, tree);
  const mergedNames = merged.map(([name]) => name);
  await removePaths(mergedNames, inStore(repo, index, files));
  for (const folder of new Set(newest.values())) {
    const names = merged.filter(([name, holder]) => holder === folder && isFile(folder, name)).map(([name]) => name);
    await addPaths(names, inStore(repo, index, folder));
  }
  const result = await writeTree(inStore(repo, index, files));
  return { tree: result, merged: new Set(mergedNames), conflicted };
}

/** Merges the versions in three folders, and returns the folder that has the result. */
async function mergeFile(
  name: string,
  folders: Record<'ours' | 'base' | 'theirs', string>,
): Promise<{ folder: string } | 'present' | 'conflict'> {
  const sides = [folders.ours, folders.base, folders.theirs];
  const [ours, base, theirs] = await Promise.all(sides.map((folder) => versionIn(folder, name)));
  if (isSame(ours, theirs)) return 'present';
  if (isSame(ours, base)) return { folder: folders.theirs };
  if (!ours || !base || !theirs || [ours, base, theirs].some(({ kind }) => kind === 'link')) return 'conflict';
  const files = sides.map((folder) => path.join(folder, name));
  if ((await tryGit(['merge-file', '--quiet', ...files], { cwd: folders.ours })) === undefined) return 'conflict';
  const kind = theirs.kind === base.kind ? ours.kind : theirs.kind;
  if (kind !== ours.kind) await chmod(path.join(folders.ours, name), kind === 'executable' ? 0o755 : 0o644);
  return isSame(ours, await versionIn(folders.ours, name)) ? 'present' : { folder: folders.ours };
}

interface Version {
  kind: 'file' | 'executable' | 'link';
  content: Buffer;
}

function isFile(folder: string, name: string): boolean {
  return entryAt(folder, name)?.isDirectory() === false;
}

async function versionIn(folder: string, name: string): Promise<Version | undefined> {
  const stats = isFile(folder, name) ? entryAt(folder, name) : undefined;
  const file = path.join(folder, name);
  if (stats?.isSymbolicLink()) return { kind: 'link', content: await readlink(file, 'buffer') };
  return stats && { kind: stats.mode & 0o100 ? 'executable' : 'file', content: await readFile(file) };
}

function isSame(one: Version | undefined, other: Version | undefined): boolean {
  return one && other ? one.kind === other.kind && one.content.equals(other.content) : one === other;
}
