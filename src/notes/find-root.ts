import { existsSync } from 'node:fs';
import path from 'node:path';
import { CONFIG_FILE } from '../base/config';
import { foldersUp } from '../base/paths';
import { readGitFolders } from '../git/folders';
import { findCandidates, FOLDERS } from './candidates';

/** The nearest folder with a config or state files; else the top of the repository; else the folder itself. */
export async function findRoot(start: string): Promise<string> {
  // Not any `.git`: Codex's sandbox leaves empty ones behind when it is killed, in the temporary folder too.
  const top = readGitFolders(start)?.top;
  for (const folder of foldersUp(start, top)) {
    if (existsSync(path.join(folder, CONFIG_FILE))) return folder;
    // Without git nothing marks where the project ends, so stray notes further up must not claim it.
    if (FOLDERS.includes(path.basename(folder)) || (top === undefined && folder !== start)) continue;
    const { progress, decisions, features } = await findCandidates(folder);
    if (progress.length + decisions.length > 0 || features.some((name) => /feature[-_]list/i.test(name))) return folder;
  }
  return top ?? start;
}
