// The store is Baton's own git repository, inside the project's git directory. No ref of the project points into it, so
// a push, fetch or clone never sends its contents, and the project's gc does not prune them.
//
// It has its own indexes, so sparse, split and assume-unchanged entries cannot hide an edit, and its own attributes, so
// no filter or line-end conversion runs. For speed, a tree is first written with objects borrowed from the project (as
// git alternates). They are copied into the store before a ref points to the tree.
import { existsSync } from 'node:fs';
import { copyFile, mkdir, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { temporaryName } from '../base/atomic-file';
import { hasCode, ifExists } from '../base/errors';
import { git, joinPaths, tryGit, type GitOptions } from './exec';
import type { GitFolders, Repository } from './repository';

/** Settings for an index that is not the user's. */
export const PRIVATE_INDEX_ARGS = [
  ...['splitIndex', 'sparseCheckout', 'ignoreStat', 'safecrlf', 'untrackedCache'].map((key) => `core.${key}=false`),
  'core.longpaths=true',
].flatMap((setting) => ['-c', setting]);

/** The store ignores the user's git config, which can define hooks. */
const OWN_CONFIG = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_COUNT: '0',
  GIT_CONFIG_PARAMETERS: '',
};

export function storeOf({ commonDir }: GitFolders): string {
  return path.join(commonDir, 'baton', 'store');
}

export async function createStore(repo: GitFolders): Promise<void> {
  const store = storeOf(repo);
  if (existsSync(store)) return;
  const draft = temporaryName(store);
  await mkdir(path.join(draft, 'info'), { recursive: true, mode: 0o700 });
  const format = (await git(['rev-parse', '--show-object-format'], { cwd: repo.top })).trim();
  await git(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`, draft], {
    cwd: repo.top,
    env: OWN_CONFIG,
  });
  await writeFile(path.join(draft, 'info', 'attributes'), '* -text -filter -ident -working-tree-encoding\n');
  try {
    await rename(draft, store);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'EPERM')) throw error; // Another process created it first.
  }
}

/** Options to run git in the store, which must exist, without the project's objects. */
export function inStoreOnly(repo: GitFolders): GitOptions {
  return { cwd: repo.top, env: { GIT_DIR: storeOf(repo), ...OWN_CONFIG } };
}

/** Options to run git in the store, which must exist, with the project's objects available. */
export function inStore(repo: GitFolders, index?: string, workTree = repo.top): GitOptions {
  const files = index === undefined ? {} : { GIT_WORK_TREE: workTree, GIT_INDEX_FILE: index };
  return { cwd: workTree, env: { GIT_DIR: storeOf(repo), ...OWN_CONFIG, ...alternates(repo.commonDir), ...files } };
}

/** Options to run git in the project, with the store's objects available. */
export function inProjectWithStore(repo: GitFolders): GitOptions {
  return { cwd: repo.top, env: existsSync(storeOf(repo)) ? alternates(storeOf(repo)) : {} };
}

/** The variable is a list, so a path with its separator in it must be quoted. */
function alternates(gitDir: string): NodeJS.ProcessEnv {
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${path.join(gitDir, 'objects').replace(/["\\]/g, '\\$&')}"` };
}

/** Copies the borrowed objects that `ids` need into the store, except those that the newest refs already have. */
export async function copyIntoStore(repo: GitFolders, ids: readonly string[]): Promise<void> {
  const present = await git(
    ['for-each-ref', '--sort=-creatordate', '--count=10', '--format=^%(objectname)'],
    inStoreOnly(repo),
  );
  await git(['pack-objects', '--revs', '--quiet', '--window=0', path.join(storeOf(repo), 'objects', 'pack', 'pack')], {
    ...inStore(repo),
    input: `${ids.join('\n')}\n${present}`,
  });
}

/** Prunes unreferenced objects, when git finds it due or `now`. The last hour's stay: another process may need them. */
export async function compactStore(repo: GitFolders, when: 'due' | 'now'): Promise<void> {
  const settings = ['gc.autoDetach=false', 'gc.auto=6700', 'gc.writeCommitGraph=false', 'repack.writeBitmaps=false'];
  const flags = ['--quiet', '--prune=1.hour.ago', ...(when === 'due' ? ['--auto'] : [])];
  await tryGit([...settings.flatMap((setting) => ['-c', setting]), 'gc', ...flags], {
    ...inStoreOnly(repo),
    unkillable: true,
  });
}

export async function addPaths(names: readonly string[], options: GitOptions): Promise<void> {
  if (names.length === 0) return;
  await git([...PRIVATE_INDEX_ARGS, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
    ...options,
    input: joinPaths(names),
  });
}

export async function removePaths(names: readonly string[], options: GitOptions): Promise<void> {
  if (names.length === 0) return;
  await git([...PRIVATE_INDEX_ARGS, 'update-index', '--force-remove', '-z', '--stdin'], {
    ...options,
    input: joinPaths(names),
  });
}

export async function writeTree(options: GitOptions): Promise<string> {
  return (await git([...PRIVATE_INDEX_ARGS, 'write-tree'], options)).trim();
}

/** Runs `work` on a temporary copy of an index. If `source` is missing, so is the copy: git rejects an empty file. */
export async function withIndexCopy<T>(
  repo: Repository,
  source: string,
  work: (copy: string) => Promise<T>,
): Promise<T> {
  const copy = temporaryName(path.join(repo.privateDir, 'index'));
  await mkdir(repo.privateDir, { recursive: true, mode: 0o700 });
  try {
    const stats = await ifExists(stat(source));
    if (stats) {
      await ifExists(copyFile(source, copy));
      // Git rehashes files that are not older than the index. A newer time would hide an edit made in the same second.
      await ifExists(utimes(copy, stats.atime, Math.floor(stats.mtimeMs / 1000)));
    }
    return await work(copy);
  } finally {
    await rm(copy, { force: true });
  }
}
