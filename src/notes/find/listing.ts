// Lists the files that have a name of notes. It reads none of them, and never walks the tree.
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { stampOf } from '../../base/stamp';
import type { Repository } from '../../git/repository';
import { GitError, listPaths } from '../../git/run';
import { FOLDERS } from '../candidates';
import { memoize } from './memo';
import { isOutOfScope, notesName, RALPH_FOLDERS } from './names';

/** Where notes are found even if git does not track them. */
export const USUAL_FOLDERS = [
  ...FOLDERS,
  ...RALPH_FOLDERS,
  ...['doc', 'notes', 'tasks', '.planning', '.beads', '.claude', '.codex', '.agent', '.agents', '.ai'],
];

/** A smaller index is listed in about the time that git takes to start. */
const LARGE_INDEX = 256 * 1024;

export function hasNotesName(file: string): boolean {
  return notesName(file) !== undefined && !isOutOfScope(file);
}

export async function notesInUsualFolders(root: string): Promise<string[]> {
  const listings = await Promise.all(
    USUAL_FOLDERS.map(async (folder) => {
      const names = await readdir(path.join(root, folder)).catch(() => []);
      return names.sort().map((name) => path.posix.join(folder, name));
    }),
  );
  return listings.flat().filter(hasNotesName);
}

export function indexFile({ gitDir }: Repository): string {
  return path.join(gitDir, 'index');
}

export async function hasLargeIndex(repo: Repository): Promise<boolean> {
  return ((await stat(indexFile(repo)).catch(() => undefined))?.size ?? 0) > LARGE_INDEX;
}

/** In a sparse checkout some of them are not on disk. */
export async function trackedNotes(root: string, repo: Repository): Promise<string[]> {
  const stamp = await stampOf([indexFile(repo)]);
  try {
    return await memoize({ root, repo }, 'tracked', stamp, async () => {
      const files = await listPaths(['ls-files', '-z', '--', '*.[mM][dD]', '*.[tT][xX][tT]', '*.jsonl'], { cwd: root });
      return { value: [...new Set(files.filter(hasNotesName))], wasCostly: await hasLargeIndex(repo) };
    });
  } catch (error) {
    // The status reports what is wrong with git.
    if (error instanceof GitError) return [];
    throw error;
  }
}
