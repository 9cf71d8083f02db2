// Finds the repository that contains a project, and converts paths between the two.
import { createHash } from 'node:crypto';
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { foldersUp, realName, relativeName } from '../base/paths';
import { git, GitError, listPaths } from './exec';

export interface GitFolders {
  top: string;
  gitDir: string;
  commonDir: string;
}

/** Does not run git. `folder` is a real path. An empty `.git`, which an agent's killed sandbox leaves, is ignored. */
export function readGitFolders(folder: string): GitFolders | undefined {
  try {
    for (const top of foldersUp(folder)) {
      const dotGit = path.join(top, '.git');
      const stats = statSync(dotGit, { throwIfNoEntry: false });
      if (!stats) continue;
      const gitDir = stats.isDirectory() ? realpathSync(dotGit) : follow(dotGit);
      if (!statSync(path.join(gitDir, 'HEAD'), { throwIfNoEntry: false })) continue;
      const pointer = path.join(gitDir, 'commondir');
      const commonDir = statSync(pointer, { throwIfNoEntry: false }) ? follow(pointer) : gitDir;
      return { top, gitDir, commonDir };
    }
  } catch {
    // Git could not open this repository either.
  }
  return undefined;
}

function follow(pointer: string): string {
  const target = statSync(pointer).isFile() ? readFileSync(pointer, 'utf8').replace(/^gitdir: /, '') : '';
  return realpathSync(path.resolve(path.dirname(pointer), target.trim()));
}

/** A project's location in a git work tree. Paths given to other layers are relative to the project. */
export interface Repository extends GitFolders {
  /** The project's folder below `top`, ending in a slash; empty if they are the same. */
  prefix: string;
  /** Distinguishes this project's records from those of other worktrees and folders. Safe in a ref or file name. */
  worktree: string;
  /** Baton's own files for this project: the snapshot index and locks. */
  privateDir: string;
}

/** Undefined outside a work tree. `folder` is a real path. */
export async function findRepository(folder: string): Promise<Repository | undefined> {
  let output: string;
  try {
    output = await git(['rev-parse', '--show-toplevel', '--absolute-git-dir', '--git-common-dir'], { cwd: folder });
  } catch (error) {
    if (error instanceof GitError && /not a git repository|must be run in a work tree/.test(error.output)) {
      return undefined;
    }
    throw error;
  }
  const lines = output.split('\n');
  const located = (index: number): Promise<string> => realpath(path.resolve(folder, lines[index] ?? ''));
  const [top, gitDir, commonDir] = await Promise.all([located(0), located(1), located(2)]);
  return scopedTo({ top, gitDir, commonDir }, folder);
}

export function scopedTo({ top, gitDir, commonDir }: GitFolders, folder: string): Repository {
  const below = relativeName(top, folder);
  const tree = gitDir === commonDir ? 'main' : `linked-${shortHash(path.basename(gitDir))}`;
  const worktree = below ? `${tree}-${shortHash(below)}` : tree;
  return {
    top,
    gitDir,
    commonDir,
    prefix: below && `${below}/`,
    worktree,
    privateDir: path.join(commonDir, 'baton', worktree),
  };
}

export function indexFile({ gitDir }: Repository): string {
  return path.join(gitDir, 'index');
}

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

/** Limits a command that runs at the top of the work tree to the project's folder. */
export function scope(repo: Repository): string[] {
  return repo.prefix ? ['--', `:(literal)${repo.prefix}`] : [];
}

/** Runs a command that lists paths with `-z`, and makes them relative to the project. */
export async function listProjectPaths(repo: Repository, args: readonly string[]): Promise<string[]> {
  return (await listPaths(args, { cwd: repo.top })).map((name) => toProject(repo, name));
}

export function fromProject(repo: Repository, name: string): string {
  return path.posix.join(repo.prefix, name);
}

/** Like `fromProject`, but for a link it gives the file that git holds the text of. */
export async function realPathInRepo(repo: Repository, root: string, name: string): Promise<string> {
  return fromProject(repo, await realName(root, name));
}

export function toProject(repo: Repository, name: string): string {
  return name.startsWith(repo.prefix)
    ? name.slice(repo.prefix.length)
    : path.posix.relative(`/${repo.prefix}`, `/${name}`);
}
