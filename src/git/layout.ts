// Where a project's records are.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { batonHome } from '../base/paths';
import { readGitFolders } from './folders';
import { scopedTo, shortHash, type Repository } from './repository';

export const JOURNAL = 'journal.jsonl';

export interface DataPlace {
  /** Holds the journal. */
  dataDir: string;
  worktree: string;
  /** In a run's worktree: that of the project from which the run was started. */
  owner?: string;
}

/** For what the user has granted a project, which must not lie where the project could write it. */
export function projectHome(root: string): string {
  return path.join(batonHome(), 'projects', shortHash(root));
}

export function dataPlace(root: string, repo: Repository | undefined): DataPlace {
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

/** Without running git. `folder` is a real path. */
export function readLayout(folder: string): Repository | undefined {
  const folders = readGitFolders(folder);
  return folders && scopedTo(folders, folder);
}
