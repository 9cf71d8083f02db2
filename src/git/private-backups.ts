// Private files are ignored files, which `git clean -x` deletes and a checkout overwrites. Each has a backup in git's
// directory: a hard link if possible, so that the backup follows an edit made in place.
import { existsSync, type Stats } from 'node:fs';
import { cp, link, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { temporaryName } from '../base/atomic-file';
import { ifPermitted } from '../base/errors';
import { entryAt } from '../base/paths';
import { excludedNames } from './exclude';
import type { Repository } from './repository';
import { ignoredAmong } from './status';

/** The suffix of a marker beside a backup, set when a checkout has replaced the file with a tracked one. */
const DISPLACED = '.displaced';

export function backupFolder({ privateDir }: Repository): string {
  return path.join(privateDir, 'spare');
}

/** Restores files after `git clean`, which deletes most of them, or all at the top. Other deletions are intended. */
export async function restoreCleanedFiles(repo: Repository, root: string): Promise<void> {
  const folder = backupFolder(repo);
  const backedUp = hiddenFiles(repo).filter((name) => entryAt(folder, name));
  const missing = backedUp.filter((name) => !entryAt(root, name));
  const wasCleaned =
    missing.length * 2 > backedUp.length || backedUp.every((name) => name.includes('/') || missing.includes(name));
  for (const name of missing) {
    const backup = path.join(folder, name);
    const isWanted = wasCleaned || existsSync(backup + DISPLACED);
    await ifPermitted(isWanted ? restore(backup, path.join(root, name)) : rm(backup, { force: true }));
  }
}

export async function updateBackups(repo: Repository, root: string): Promise<void> {
  const folder = backupFolder(repo);
  const changed = hiddenFiles(repo).filter((name) => {
    const file = entryAt(root, name);
    return file?.isFile() && !isSame(file, entryAt(folder, name));
  });
  const ignored = changed.length > 0 ? await ignoredAmong(repo, changed) : [];
  for (const name of changed) {
    const backup = path.join(folder, name);
    if (ignored.includes(name)) await ifPermitted(duplicate(path.join(root, name), backup));
    else if (existsSync(backup)) await ifPermitted(writeFile(backup + DISPLACED, ''));
  }
}

async function restore(backup: string, file: string): Promise<void> {
  await duplicate(backup, file);
  await rm(backup + DISPLACED, { force: true });
}

function hiddenFiles(repo: Repository): string[] {
  return [...new Set(excludedNames(repo))].filter((name) => !name.endsWith('/'));
}

function isSame(file: Stats, backup: Stats | undefined): boolean {
  return file.ino === backup?.ino || (file.size === backup?.size && Math.abs(file.mtimeMs - backup.mtimeMs) < 1);
}

async function duplicate(from: string, to: string): Promise<void> {
  await mkdir(path.dirname(to), { recursive: true });
  const temporary = temporaryName(to);
  await link(from, temporary).catch(() => cp(from, temporary, { preserveTimestamps: true }));
  await rename(temporary, to);
  // A rename does nothing if another process has just made the same link.
  await rm(temporary, { force: true });
}
