// Private files are ignored files, which `git clean -x` deletes and a checkout overwrites. Each has a spare copy in git's
// directory: a hard link where the disk allows, so that it follows an edit made in place.
import { existsSync, type Stats } from 'node:fs';
import { cp, link, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { temporaryName } from '../base/atomic-file';
import { isReadOnly } from '../base/errors';
import { entryAt } from '../base/paths';
import { excludedNames } from './exclude';
import type { Repository } from './repository';
import { ignoredAmong } from './status';

/** Beside the copy of a file whose name a checkout has taken. */
const DISPLACED = '.displaced';

export function spareFolder({ privateDir }: Repository): string {
  return path.join(privateDir, 'spare');
}

/** Brings back what git has deleted. A clean takes most files, or without `-d` all at the top. Any other went on purpose. */
export async function restoreCleanedFiles(repo: Repository, root: string): Promise<void> {
  const folder = spareFolder(repo);
  const spared = hiddenFiles(repo).filter((name) => entryAt(folder, name));
  const missing = spared.filter((name) => !entryAt(root, name));
  const wasCleaned =
    missing.length * 2 > spared.length || spared.every((name) => name.includes('/') || missing.includes(name));
  for (const name of missing) {
    const copy = path.join(folder, name);
    const isWanted = wasCleaned || existsSync(copy + DISPLACED);
    await unlessReadOnly(isWanted ? restore(copy, path.join(root, name)) : rm(copy, { force: true }));
  }
}

export async function updateSpareCopies(repo: Repository, root: string): Promise<void> {
  const folder = spareFolder(repo);
  const changed = hiddenFiles(repo).filter((name) => {
    const file = entryAt(root, name);
    return file?.isFile() && !isSame(file, entryAt(folder, name));
  });
  const ignored = changed.length > 0 ? await ignoredAmong(repo, changed) : [];
  for (const name of changed) {
    const copy = path.join(folder, name);
    if (ignored.includes(name)) await unlessReadOnly(duplicate(path.join(root, name), copy));
    else if (existsSync(copy)) await unlessReadOnly(writeFile(copy + DISPLACED, ''));
  }
}

async function restore(copy: string, file: string): Promise<void> {
  await duplicate(copy, file);
  await rm(copy + DISPLACED, { force: true });
}

function hiddenFiles(repo: Repository): string[] {
  return [...new Set(excludedNames(repo))].filter((name) => !name.endsWith('/'));
}

function isSame(file: Stats, copy: Stats | undefined): boolean {
  return file.ino === copy?.ino || (file.size === copy?.size && Math.abs(file.mtimeMs - copy.mtimeMs) < 1);
}

async function duplicate(from: string, to: string): Promise<void> {
  await mkdir(path.dirname(to), { recursive: true });
  const temporary = temporaryName(to);
  await link(from, temporary).catch(() => cp(from, temporary, { preserveTimestamps: true }));
  await rename(temporary, to);
  // A rename does nothing if another process has just made the same link.
  await rm(temporary, { force: true });
}

/** In an agent's sandbox git's directory is read-only. The next command outside it catches up. */
async function unlessReadOnly(work: Promise<void>): Promise<void> {
  await work.catch((error: unknown) => {
    if (!isReadOnly(error)) throw error;
  });
}
