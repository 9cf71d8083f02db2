// Finds a repository's folders by reading git's files, for where git must not run or would take too long.
import { readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { foldersUp } from '../base/paths';

export interface GitFolders {
  top: string;
  gitDir: string;
  commonDir: string;
}

/** `folder` is a real path. Not any `.git` counts: Codex's sandbox leaves empty ones behind when it is killed. */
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
    // Git would not open it either.
  }
  return undefined;
}

function follow(pointer: string): string {
  const target = statSync(pointer).isFile() ? readFileSync(pointer, 'utf8').replace(/^gitdir: /, '') : '';
  return realpathSync(path.resolve(path.dirname(pointer), target.trim()));
}
