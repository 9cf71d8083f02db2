// The store is Baton's own git repository, inside the project's git directory. No ref of the project points into it, so
// a push, fetch or clone never sends its contents, and the project's gc does not prune them.
//
// It has its own indexes, so sparse, split and assume-unchanged entries cannot hide an edit, and its own attributes, so
// no filter or line-end conversion runs. For speed, a tree is first written with objects borrowed from the project (as
// git alternates). They are copied into the store before a ref points to the tree.
import { existsSync, readdirSync } from 'node:fs';
import { copyFile, mkdir, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { temporaryName } from '../base/atomic-file';
import { hasCode, ifExists } from '../base/errors';
import { git, joinPaths, tryGit, type GitOptions } from './exec';
import type { GitFolders, Repository } from './repository';
import { startWaitingGit } from './waiting-git';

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

/** Beyond either limit, the store is due to be compacted. */
const [MOST_LOOSE_OBJECTS, MOST_PACKS] = [6700, 50];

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

/** A copy into the store whose git has started, and waits to learn what to copy. */
export interface WaitingCopy {
  /**
   * Copies the objects that `ids` need, except those that `stored` already have. These must be ids that refs of the
   * store point to. Without any, the newest refs are looked up.
   */
  finish(ids: readonly string[], stored?: readonly string[]): Promise<void>;
  /** Always call this. */
  dismiss(): Promise<void>;
}

/** The objects go into a pack, which git flushes to the disk. */
export function startCopy(repo: GitFolders): WaitingCopy {
  const pack = path.join(storeOf(repo), 'objects', 'pack', 'pack');
  // Most of what is new are trees, whose ids do not compress.
  const flags = ['--revs', '--quiet', '--non-empty', '--window=0', '--compression=1'];
  const packer = startWaitingGit(['pack-objects', ...flags, pack], inStore(repo));
  return {
    async finish(ids, stored = []) {
      const present = stored.length > 0 ? stored : await newestRefs(repo);
      await packer.finish([...ids, ...present.map((id) => `^${id}`), ''].join('\n'));
    },
    dismiss: () => packer.dismiss(),
  };
}

/** Copies the borrowed objects that `ids` need into the store, except those that the newest refs already have. */
export async function copyIntoStore(repo: GitFolders, ids: readonly string[]): Promise<void> {
  const copy = startCopy(repo);
  await copy.finish(ids).finally(() => copy.dismiss());
}

async function newestRefs(repo: GitFolders): Promise<string[]> {
  const args = ['for-each-ref', '--sort=-creatordate', '--count=10', '--format=%(objectname)'];
  return (await git(args, inStoreOnly(repo))).split('\n').filter(Boolean);
}

/** Prunes unreferenced objects, when git finds it due or `now`. The last hour's stay: another process may need them. */
export async function compactStore(repo: GitFolders, when: 'due' | 'now'): Promise<void> {
  if (when === 'due' && !mayNeedCompacting(repo)) return;
  const settings = [
    'gc.autoDetach=false',
    `gc.auto=${MOST_LOOSE_OBJECTS}`,
    `gc.autoPackLimit=${MOST_PACKS}`,
    'gc.writeCommitGraph=false',
    'repack.writeBitmaps=false',
  ];
  const flags = ['--quiet', '--prune=1.hour.ago', ...(when === 'due' ? ['--auto'] : [])];
  await tryGit([...settings.flatMap((setting) => ['-c', setting]), 'gc', ...flags], {
    ...inStoreOnly(repo),
    unkillable: true,
  });
}

/** Counts as `git gc --auto` does, which saves starting it. Git estimates the loose objects from one of 256 folders. */
function mayNeedCompacting(repo: GitFolders): boolean {
  const filesIn = (name: string): string[] => {
    try {
      return readdirSync(path.join(storeOf(repo), 'objects', name));
    } catch {
      return []; // Git creates a folder with its first object.
    }
  };
  const packs = filesIn('pack').filter((name) => name.endsWith('.pack'));
  return packs.length > MOST_PACKS || filesIn('17').length > MOST_LOOSE_OBJECTS / 256;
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
