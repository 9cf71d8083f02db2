// Baton's own git repository, inside the project's git directory. The project's refs do not reach it, so no push, fetch
// or clone sends what it holds, and the project's gc does not prune it.
//
// It has its own indexes, so sparse, split and assume-unchanged entries cannot hide an edit, and its own attributes, so
// no filter or line-end conversion runs. A tree is first written with objects borrowed from the project, which is
// quick. Before a ref names it, those are copied in.
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { temporaryName } from '../base/atomic-file';
import { hasCode } from '../base/errors';
import type { GitFolders } from './folders';
import { ask, git, joinPaths, type GitOptions } from './run';

/** For an index that is not the user's. */
export const PRIVATELY = [
  ...['splitIndex', 'sparseCheckout', 'ignoreStat', 'safecrlf', 'untrackedCache'].map((key) => `core.${key}=false`),
  'core.longpaths=true',
].flatMap((setting) => ['-c', setting]);

/** The store reads none of the user's git config, which can name hooks. */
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
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'EPERM')) throw error; // Those mean that another process made it first.
  }
}

/** Runs git in the store, which must exist, with nothing borrowed. */
export function storeAlone(repo: GitFolders): GitOptions {
  return { cwd: repo.top, env: { GIT_DIR: storeOf(repo), ...OWN_CONFIG } };
}

/** Runs git in the store, which must exist, with the project's objects at hand. */
export function inStore(repo: GitFolders, index?: string, workTree = repo.top): GitOptions {
  const files = index === undefined ? {} : { GIT_WORK_TREE: workTree, GIT_INDEX_FILE: index };
  return { cwd: workTree, env: { GIT_DIR: storeOf(repo), ...OWN_CONFIG, ...borrowing(repo.commonDir), ...files } };
}

/** Runs git in the project, able to read what the store holds. */
export function seeingStore(repo: GitFolders): GitOptions {
  return { cwd: repo.top, env: existsSync(storeOf(repo)) ? borrowing(storeOf(repo)) : {} };
}

/** The variable is a list, so a path with its separator in it must be quoted. */
function borrowing(gitDir: string): NodeJS.ProcessEnv {
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${path.join(gitDir, 'objects').replace(/["\\]/g, '\\$&')}"` };
}

/** Copies in all that these objects borrow. What the newest refs hold is there already. */
export async function copyIntoStore(repo: GitFolders, ids: readonly string[]): Promise<void> {
  const held = await git(
    ['for-each-ref', '--sort=-creatordate', '--count=10', '--format=^%(objectname)'],
    storeAlone(repo),
  );
  await git(['pack-objects', '--revs', '--quiet', '--window=0', path.join(storeOf(repo), 'objects', 'pack', 'pack')], {
    ...inStore(repo),
    input: `${ids.join('\n')}\n${held}`,
  });
}

/** Frees the room of what no ref names: when git finds it due, or `now`. Another process may be writing, so an hour's objects stay. */
export async function compactStore(repo: GitFolders, when: 'due' | 'now'): Promise<void> {
  const settings = ['gc.autoDetach=false', 'gc.auto=6700', 'gc.writeCommitGraph=false', 'repack.writeBitmaps=false'];
  const flags = ['--quiet', '--prune=1.hour.ago', ...(when === 'due' ? ['--auto'] : [])];
  await ask([...settings.flatMap((setting) => ['-c', setting]), 'gc', ...flags], {
    ...storeAlone(repo),
    unkillable: true,
  });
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
