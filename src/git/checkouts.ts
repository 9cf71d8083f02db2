// Lists a repository's worktrees without starting git.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { batonHome, isInside } from '../base/paths';
import { ownerFile } from './layout';
import { readGitFolders, scopedTo, type GitFolders, type Repository } from './repository';

/** Its mtime changes when a worktree is added or removed. */
export function worktreesFolder({ commonDir }: GitFolders): string {
  return path.join(commonDir, 'worktrees');
}

/** The same project in each other worktree that has it, the main checkout first. A run's worktree stands apart. */
export function otherCheckouts(repo: Repository | undefined): Repository[] {
  if (!repo || !existsSync(worktreesFolder(repo)) || isRunWorktree(repo)) return [];
  const linked = readdirSync(worktreesFolder(repo))
    .sort()
    .flatMap((name) => {
      const folder = path.join(worktreesFolder(repo), name);
      const pointer = path.join(folder, 'gitdir');
      return existsSync(pointer) ? path.dirname(path.resolve(folder, readFileSync(pointer, 'utf8').trim())) : [];
    });
  return [path.dirname(repo.commonDir), ...linked].flatMap((top) => {
    const folders = existsSync(path.join(top, '.git')) ? readGitFolders(realpathSync(top)) : undefined;
    if (folders?.commonDir !== repo.commonDir || folders.gitDir === repo.gitDir) return [];
    const other = scopedTo(folders, path.join(folders.top, repo.prefix));
    return existsSync(rootOf(other)) && !isRunWorktree(other) ? other : [];
  });
}

export function rootOf({ top, prefix }: Repository): string {
  return path.resolve(top, prefix);
}

export function isMainCheckout({ gitDir, commonDir }: GitFolders): boolean {
  return gitDir === commonDir;
}

/** When git added the worktree, in milliseconds. 0 for the main checkout. */
export function createdAt({ gitDir }: GitFolders): number {
  return statSync(path.join(gitDir, 'commondir'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** A run names its owner only after git has added the worktree, so until then its place tells. */
function isRunWorktree(repo: Repository): boolean {
  const runs = path.join(batonHome(), 'runs');
  return existsSync(ownerFile(repo)) || (existsSync(runs) && isInside(realpathSync(runs), repo.top));
}
