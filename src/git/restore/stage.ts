// A scratch folder into which stored files are checked out before they are moved to the work tree.
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import path from 'node:path';
import { withLock } from '../../base/lock';
import { isWithin } from '../../base/paths';
import { isAlive } from '../../base/process';
import type { Capture } from '../capture';
import { git, joinPaths } from '../exec';
import { fromProject, scope, toProject, type Repository } from '../repository';
import { SKIP_REASONS } from '../screen';
import { addPaths, createStore, inStore, PRIVATE_INDEX_ARGS, removePaths, writeTree } from '../store';
import { diffTrees, MODES, namesOf } from '../trees';

function restoreLock(repo: Repository): string {
  return path.join(repo.privateDir, 'restore.lock');
}

/** Whether the process that began a restore is still running, here or in another sandbox. */
export function isRestoring(repo: Repository | undefined, identity: string): boolean {
  return repo !== undefined && isAlive(identity, restoreLock(repo));
}

export interface Stage {
  repo: Repository;
  folder: string;
}

/** Serializes restores, and removes what an interrupted restore left behind. */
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

/** Creates an index with `tree`, and an empty folder as its work tree. */
export async function openTree({ repo, folder }: Stage, tree: string): Promise<{ index: string; files: string }> {
  const files = await mkdtemp(path.join(folder, 'files'));
  const index = `${files}.index`;
  await git([...PRIVATE_INDEX_ARGS, 'read-tree', tree], inStore(repo, index, files));
  return { index, files };
}

/** Writes the exact bytes of some of a tree's files into a new folder, and returns it. */
export async function checkOut(stage: Stage, tree: string, names: readonly string[]): Promise<string> {
  const { index, files } = await openTree(stage, tree);
  await git([...PRIVATE_INDEX_ARGS, 'checkout-index', '-z', '--stdin'], {
    ...inStore(stage.repo, index, files),
    input: joinPaths(names),
  });
  return files;
}

/** Like `checkOut`, for a commit's files, with the project's filters and line-end rules applied. */
export async function checkOutFiltered(stage: Stage, commit: string, names: readonly string[]): Promise<string> {
  const { index, files } = await openTree(stage, commit);
  await git([...PRIVATE_INDEX_ARGS, 'checkout-index', `--prefix=${files}/`, '-z', '--stdin'], {
    cwd: stage.repo.top,
    env: { GIT_INDEX_FILE: index },
    input: joinPaths(names),
  });
  return files;
}

/** Converts a commit to a snapshot of its checkout, by running filters and line-end rules on the files that differ. */
export async function asCheckedOut(stage: Stage, commit: string, now: Capture): Promise<Capture> {
  const { repo } = stage;
  const differences = await diffTrees(repo, now.tree, commit, scope(repo));
  const submodules = namesOf(differences.filter(({ after }) => after?.mode === MODES.submodule));
  // Files that are skipped now cannot be compared here. `unsavedEdits` reports those that differ from the commit.
  const untouchable = new Set([...submodules, ...now.skipped.map(({ path }) => fromProject(repo, path))]);
  const changed = differences.filter(({ name }) => !isWithin(name, untouchable));
  const written = namesOf(changed.filter(({ after }) => after));

  const files = await checkOutFiltered(stage, commit, written);
  const { index } = await openTree(stage, now.tree);
  const options = inStore(repo, index, files);
  await removePaths(namesOf(changed.filter(({ before }) => before)), options);
  await addPaths(written, options);
  return {
    tree: await writeTree(options),
    skipped: submodules.map((name) => ({ path: toProject(repo, name), reason: SKIP_REASONS.repository })),
  };
}
