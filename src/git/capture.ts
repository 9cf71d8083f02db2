// Stores the work tree's exact bytes as a git tree, touching nothing of the user's.
import { lstatSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { isTemporary, onceFree } from '../base/atomic-file';
import { ifExists } from '../base/errors';
import { parentsOf } from '../base/paths';
import { withIndexCopy } from './index-copy';
import { privatePermissions, type Permissions } from './permissions';
import { scope, toProject, type Repository } from './repository';
import { ask, GitError, listPaths, type GitOptions } from './run';
import { overAllowance, REASONS, screen, type Skipped } from './screen';
import { addPaths, createStore, inStore, PRIVATELY, removePaths, writeTree } from './store';

const ATTEMPTS = 4;
const FILES_PER_BREATH = 500;
/** How `ls-files -t` marks them. */
const UNTRACKED = '?';
const SPARSE = 'S';

export interface Capture {
  tree: string;
  skipped: Skipped[];
  permissions?: Permissions;
}

interface Suspect {
  name: string;
  tag: string;
  isHeld: boolean;
  isExcess: boolean;
}

/** `also` names files to hold even if git ignores them. */
export async function captureTree(repo: Repository, also: readonly string[] = []): Promise<Capture> {
  await createStore(repo);
  const index = indexOf(repo);
  for (let attempt = 1; ; attempt++) {
    try {
      return await withIndexCopy(repo, index, async (copy) => {
        const options = inStore(repo, copy);
        const { skipped, untracked } = await refresh(repo, also, options);
        const tree = await writeTree(options);
        await ifExists(onceFree(() => rename(copy, index)));
        return { tree, skipped, permissions: privatePermissions(repo.top, [...untracked, ...also]) };
      });
    } catch (error) {
      // A file can vanish between listing and hashing, and gc can prune blobs that only the private index names.
      if (!(error instanceof GitError) || attempt === ATTEMPTS) throw error;
      if (attempt === ATTEMPTS - 1) await rm(index, { force: true });
    }
  }
}

/** Hashes every file again, which writes those whose borrowed objects the project's gc has pruned. */
export async function recapture(repo: Repository): Promise<void> {
  await rm(indexOf(repo), { force: true });
  await captureTree(repo);
}

function indexOf(repo: Repository): string {
  return path.join(repo.privateDir, 'index');
}

/** Brings the private index up to date with the work tree. */
async function refresh(
  repo: Repository,
  also: readonly string[],
  options: GitOptions,
): Promise<{ skipped: Skipped[]; untracked: string[] }> {
  const { suspects, removed, untracked } = await survey(repo, also, options);
  const added: string[] = [];
  const skipped = new Map<string, string>();
  const isFolder = folderTester(repo);
  let committed: Set<string> | undefined;

  for (const [index, { name, tag, isHeld, isExcess }] of suspects.entries()) {
    if ((index + 1) % FILES_PER_BREATH === 0) await breathe();
    // When a tracked folder has been replaced by a link, git still lists the folder's old files.
    const noFolder = parentsOf(name).find((folder) => !isFolder(folder));
    let verdict = noFolder !== undefined ? 'gone' : isExcess ? 'excess' : screen(repo.top, name);
    if (verdict === 'secret') {
      committed ??= new Set(
        (await ask(['ls-tree', '-r', '-z', '--name-only', 'HEAD'], { cwd: repo.top }))?.split('\0'),
      );
      if (committed.has(name)) verdict = undefined;
    }
    if (!verdict) added.push(name);
    else if (isHeld) removed.push(name);
    if (verdict === 'gone' && tag === SPARSE) skipped.set(noFolder ?? name, REASONS.sparse);
    else if (verdict && verdict !== 'gone') skipped.set(name.replace(/\/$/, ''), REASONS[verdict]);
  }
  await removePaths(removed, options);
  await addPaths(added, options);
  return {
    skipped: [...skipped].map(([name, reason]) => ({ path: toProject(repo, name), reason })),
    untracked: untracked.filter((name) => !skipped.has(name)),
  };
}

/** The files that the private index may not hold as they are, and those that it holds although git no longer lists them. */
async function survey(
  repo: Repository,
  also: readonly string[],
  options: GitOptions,
): Promise<{ suspects: Suspect[]; removed: string[]; untracked: string[] }> {
  const flags = ['-z', '-t', '--cached', '--others', '--exclude-standard'];
  const [records, unseen, edited] = await Promise.all([
    listPaths(['ls-files', ...flags, ...scope(repo)], { cwd: repo.top }),
    listPaths([...PRIVATELY, 'ls-files', '-z'], options).then((names) => new Set(names)),
    listPaths([...PRIVATELY, 'diff-files', '-z', '--name-only'], options).then((names) => new Set(names)),
  ]);
  const untracked = records.filter((record) => record.startsWith(UNTRACKED)).map((record) => record.slice(2));
  const excess = overAllowance(repo.top, untracked);
  const unlisted = new Set(also);
  const suspects: Suspect[] = [];
  const consider = (name: string, tag: string): void => {
    const [isHeld, isExcess] = [unseen.delete(name), excess.has(name)];
    if ((!isHeld || isExcess || edited.has(name)) && !isTemporary(name)) suspects.push({ name, tag, isHeld, isExcess });
  };
  let previous = '';
  for (const record of records) {
    const name = record.slice(2);
    // A file in conflict is listed once for each side.
    if (name !== previous) consider(name, record.charAt(0));
    unlisted.delete(name);
    previous = name;
  }
  for (const name of unlisted) consider(name, UNTRACKED);
  return { suspects, removed: [...unseen], untracked };
}

/** A folder that cannot be examined passes, so that its files are reported as unreadable and not as gone. */
function folderTester(repo: Repository): (name: string) => boolean {
  const known = new Map<string, boolean>();
  const examine = (name: string): boolean => {
    try {
      const stats = lstatSync(path.join(repo.top, name), { throwIfNoEntry: false });
      return stats?.isDirectory() ?? name.includes('\ufffd');
    } catch {
      return true;
    }
  };
  return (name) => known.get(name) ?? known.set(name, examine(name)).get(name) === true;
}
