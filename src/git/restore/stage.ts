// A private folder into which stored files are checked out, before any of them goes near the work tree.
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import path from 'node:path';
import { withLock } from '../../base/lock';
import type { Repository } from '../repository';
import { git, joinPaths } from '../run';
import { createStore, inStore, PRIVATELY } from '../store';
import { restoreLock } from './lock';

export interface Stage {
  repo: Repository;
  folder: string;
}

/** Restores take turns. What a killed one left is cleared away. */
export function withStage<T>(repo: Repository, work: (stage: Stage) => Promise<T>): Promise<T> {
  const folder = path.join(repo.privateDir, 'restore');
  return withLock(restoreLock(repo), async () => {
    await createStore(repo);
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder, { recursive: true, mode: 0o700 });
    try {
      return await work({ repo, folder });
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  });
}

/** A new index that holds `tree`, and an empty folder to go with it. */
export async function openTree({ repo, folder }: Stage, tree: string): Promise<{ index: string; files: string }> {
  const files = await mkdtemp(path.join(folder, 'files'));
  const index = `${files}.index`;
  await git([...PRIVATELY, 'read-tree', tree], inStore(repo, index, files));
  return { index, files };
}

/** Writes the exact bytes of some of a tree's files into a new folder, and returns it. */
export async function checkOut(stage: Stage, tree: string, names: readonly string[]): Promise<string> {
  const { index, files } = await openTree(stage, tree);
  await git([...PRIVATELY, 'checkout-index', '-z', '--stdin'], {
    ...inStore(stage.repo, index, files),
    input: joinPaths(names),
  });
  return files;
}

/** The same for a commit's files, as the project's filters and line-end rules would write them. */
export async function checkOutFiltered(stage: Stage, commit: string, names: readonly string[]): Promise<string> {
  const { index, files } = await openTree(stage, commit);
  await git([...PRIVATELY, 'checkout-index', `--prefix=${files}/`, '-z', '--stdin'], {
    cwd: stage.repo.top,
    env: { GIT_INDEX_FILE: index },
    input: joinPaths(names),
  });
  return files;
}
