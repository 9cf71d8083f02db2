// Folders of transcripts, and those that are named after a project's path.
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { ifExists } from '../base/errors';

export const STEM_LIMIT = 200;

/** How a project's folder name begins. A longer name ends in a hash, and different paths can collide, so records decide. */
export function folderStem(cwd: string): string {
  return cwd
    .replace(/[^a-zA-Z0-9]/g, '-')
    .slice(0, STEM_LIMIT)
    .toLowerCase();
}

/** The transcripts in those folders of `parent` that are named after `root` or a folder below it. */
export async function transcriptsNamedAfter(parent: string, root: string): Promise<string[]> {
  // macOS may store an accent as a character of its own, and Claude Code joins it to its letter first.
  const stems = [root, root.normalize()].map(folderStem);
  const folders = ((await ifExists(readdir(parent))) ?? []).filter((name) =>
    stems.some((stem) => name.toLowerCase().startsWith(stem)),
  );
  return (await Promise.all(folders.map((name) => transcriptsIn(path.join(parent, name))))).flat();
}

export async function transcriptsIn(folder: string): Promise<string[]> {
  return ((await ifExists(readdir(folder))) ?? [])
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => path.join(folder, name));
}
