// A private git directory that shares the project's objects. It has its own index, so sparse, split and
// assume-unchanged entries cannot hide an edit, and its own attributes, so no filter or line-end conversion runs.
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { temporaryName } from '../base/atomic-file';
import { hasCode } from '../base/errors';
import type { Repository } from './repository';
import { git, joinPaths, type GitOptions } from './run';

/** For an index that is not the user's. */
export const PRIVATELY = [
  ...['splitIndex', 'sparseCheckout', 'ignoreStat', 'safecrlf', 'untrackedCache'].map((key) => `core.${key}=false`),
  'core.longpaths=true',
].flatMap((setting) => ['-c', setting]);

export async function privateStore(repo: Repository): Promise<string> {
  const store = storeOf(repo);
  if (existsSync(store)) return store;
  const draft = temporaryName(store);
  await mkdir(path.join(draft, 'info'), { recursive: true, mode: 0o700 });
  const format = (await git(['rev-parse', '--show-object-format'], { cwd: repo.top })).trim();
  await git(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`, draft], { cwd: repo.top });
  await writeFile(path.join(draft, 'info', 'attributes'), '* -text -filter -ident -working-tree-encoding\n');
  try {
    await rename(draft, store);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'EPERM')) throw error; // Those mean that another process made it first.
  }
  return store;
}

/** Runs git in the store, which must exist. */
export function inStore(repo: Repository, index: string, workTree = repo.top): GitOptions {
  return {
    cwd: workTree,
    env: {
      GIT_DIR: storeOf(repo),
      GIT_WORK_TREE: workTree,
      GIT_OBJECT_DIRECTORY: path.join(repo.commonDir, 'objects'),
      GIT_INDEX_FILE: index,
    },
  };
}

export async function addPaths(names: readonly string[], options: GitOptions): Promise<void> {
  if (names.length === 0) return;
  await git([...PRIVATELY, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
    ...options,
    input: joinPaths(names),
  });
}

export async function removePaths(names: readonly string[], options: GitOptions): Promise<void> {
  if (names.length === 0) return;
  await git([...PRIVATELY, 'update-index', '--force-remove', '-z', '--stdin'], { ...options, input: joinPaths(names) });
}

export async function writeTree(options: GitOptions): Promise<string> {
  return (await git([...PRIVATELY, 'write-tree'], options)).trim();
}

function storeOf(repo: Repository): string {
  return path.join(repo.privateDir, 'store');
}
