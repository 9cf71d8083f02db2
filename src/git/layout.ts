// Where a project's records are stored.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { batonHome } from '../base/paths';
import { readGitFolders, scopedTo, shortHash, type Repository } from './repository';

export const JOURNAL = 'journal.jsonl';

export interface DataLocation {
  /** The folder of the journal. */
  dataDir: string;
  worktree: string;
  /** In a run's worktree: the `worktree` of the project that started the run. */
  owner?: string;
}

/** The folder for the user's grants to a project, which the project itself must not be able to write. */
export function projectHome(root: string): string {
  return path.join(batonHome(), 'projects', shortHash(root));
}

export function dataLocation(root: string, repo: Repository | undefined): DataLocation {
  return repo
    ? { dataDir: path.join(repo.commonDir, 'baton'), worktree: repo.worktree, owner: ownerOf(repo) }
    : { dataDir: projectHome(root), worktree: 'main' };
}

/** In a run's worktree, this file names the owner. */
export function ownerFile({ gitDir }: Repository): string {
  return path.join(gitDir, 'baton-owner');
}

function ownerOf(repo: Repository): string | undefined {
  return existsSync(ownerFile(repo)) ? readFileSync(ownerFile(repo), 'utf8') : undefined;
}

/** Finds the repository without running git. `folder` is a real path. */
export function readLayout(folder: string): Repository | undefined {
  const folders = readGitFolders(folder);
  return folders && scopedTo(folders, folder);
}
