import { createHash } from 'node:crypto';
import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { relativeName } from '../base/paths';
import type { GitFolders } from './folders';
import { git, GitError } from './run';

/** A project's place in a git work tree. Paths that leave this folder's modules are relative to the project. */
export interface Repository extends GitFolders {
  /** The project's folder below `top`, ending in a slash; empty if they are the same. */
  prefix: string;
  /** Tells this project's records from those of other worktrees and other folders. Safe in a ref or file name. */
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

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

/** Limits a command that runs at the top of the work tree to the project's folder. */
export function scope(repo: Repository): string[] {
  return repo.prefix ? ['--', `:(literal)${repo.prefix}`] : [];
}

export function fromProject(repo: Repository, name: string): string {
  return path.posix.join(repo.prefix, name);
}

export function toProject(repo: Repository, name: string): string {
  return name.startsWith(repo.prefix)
    ? name.slice(repo.prefix.length)
    : path.posix.relative(`/${repo.prefix}`, `/${name}`);
}
