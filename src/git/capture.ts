// Stores the work tree's exact bytes as a git tree, without changing the user's files, index or refs.
// Git stores only whether a file is executable, so other permissions are kept beside the tree.
import { lstatSync, type Stats } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { isTemporary, retryWhileBusy } from '../base/atomic-file';
import { ifExists } from '../base/errors';
import type { Text } from '../base/message';
import { entryAt, parentsOf } from '../base/paths';
import { GitError, listPaths, tryGit, type GitOptions } from './exec';
import { scope, toProject, type Repository } from './repository';
import { overSizeLimit, screenFile, SKIP_REASONS, type SkippedFile } from './screen';
import { addPaths, createStore, inStore, PRIVATE_INDEX_ARGS, removePaths, withIndexCopy, writeTree } from './store';

/** Modes by file or folder name, from the top of the work tree. */
export type Permissions = Record<string, number>;

const USUAL = [0o644, 0o755];

/** The modes of these files and their folders that differ from git's defaults. */
export function unusualPermissions(top: string, names: readonly string[]): Permissions {
  return permissionsOf(top, names, (mode) => !USUAL.includes(mode));
}

/** The modes that deny access to other users. Empty if the whole work tree is private. */
function privatePermissions(top: string, names: readonly string[]): Permissions {
  const keepsOut = (mode: number): boolean => (mode & 0o004) === 0;
  return keepsOut(entryAt(top, '')?.mode ?? 0) ? {} : permissionsOf(top, names, keepsOut);
}

function permissionsOf(top: string, names: readonly string[], counts: (mode: number) => boolean): Permissions {
  if (process.platform === 'win32') return {};
  const all = [...new Set(names.flatMap((name) => [...parentsOf(name), name]))].sort();
  return Object.fromEntries(
    all.flatMap((name) => {
      const stats = look(top, name);
      return stats && !stats.isSymbolicLink() && counts(stats.mode & 0o777) ? [[name, stats.mode & 0o777]] : [];
    }),
  );
}

function look(top: string, name: string): Stats | undefined {
  try {
    return entryAt(top, name);
  } catch {
    return undefined; // A file that cannot be examined is not stored either.
  }
}

export function permissionFor(permissions: Permissions | undefined, name: string): number | undefined {
  return permissions && Object.hasOwn(permissions, name) ? permissions[name] : undefined;
}

const ATTEMPTS = 4;
const FILES_PER_BATCH = 500;
/** The tags that `ls-files -t` prints. */
const UNTRACKED = '?';
const SPARSE = 'S';

export interface Capture {
  tree: string;
  skipped: SkippedFile[];
  permissions?: Permissions;
}

interface Candidate {
  name: string;
  tag: string;
  isIndexed: boolean;
  isExcess: boolean;
}

/** `also` names files to include even if git ignores them. */
export async function captureTree(repo: Repository, also: readonly string[] = []): Promise<Capture> {
  await createStore(repo);
  const index = indexOf(repo);
  for (let attempt = 1; ; attempt++) {
    try {
      return await withIndexCopy(repo, index, async (copy) => {
        const options = inStore(repo, copy);
        const { skipped, untracked } = await refresh(repo, also, options);
        const tree = await writeTree(options);
        await ifExists(retryWhileBusy(() => rename(copy, index)));
        return { tree, skipped, permissions: privatePermissions(repo.top, [...untracked, ...also]) };
      });
    } catch (error) {
      // A file can vanish between listing and hashing, and gc can prune blobs that only the private index names.
      if (!(error instanceof GitError) || attempt === ATTEMPTS) throw error;
      if (attempt === ATTEMPTS - 1) await rm(index, { force: true });
    }
  }
}

/** Hashes every file again, which restores borrowed objects that the project's gc has pruned. */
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
): Promise<{ skipped: SkippedFile[]; untracked: string[] }> {
  const { candidates, removed, untracked } = await findCandidates(repo, also, options);
  const added: string[] = [];
  const skipped = new Map<string, Text>();
  const isFolder = folderTester(repo);
  let committed: Set<string> | undefined;

  for (const [index, { name, tag, isIndexed, isExcess }] of candidates.entries()) {
    if ((index + 1) % FILES_PER_BATCH === 0) await yieldToEventLoop();
    // When a tracked folder has been replaced by a link, git still lists the folder's old files.
    const noFolder = parentsOf(name).find((folder) => !isFolder(folder));
    let verdict = noFolder !== undefined ? 'gone' : isExcess ? 'excess' : screenFile(repo.top, name);
    if (verdict === 'secret') {
      committed ??= new Set(
        (await tryGit(['ls-tree', '-r', '-z', '--name-only', 'HEAD'], { cwd: repo.top }))?.split('\0'),
      );
      if (committed.has(name)) verdict = undefined;
    }
    if (!verdict) added.push(name);
    else if (isIndexed) removed.push(name);
    if (verdict === 'gone' && tag === SPARSE) skipped.set(noFolder ?? name, SKIP_REASONS.sparse);
    else if (verdict && verdict !== 'gone') skipped.set(name.replace(/\/$/, ''), SKIP_REASONS[verdict]);
  }
  await removePaths(removed, options);
  await addPaths(added, options);
  return {
    skipped: [...skipped].map(([name, reason]) => ({ path: toProject(repo, name), reason })),
    untracked: untracked.filter((name) => !skipped.has(name)),
  };
}

/** Finds the files that may differ from the private index, and the index entries that git no longer lists. */
async function findCandidates(
  repo: Repository,
  also: readonly string[],
  options: GitOptions,
): Promise<{ candidates: Candidate[]; removed: string[]; untracked: string[] }> {
  const flags = ['-z', '-t', '--cached', '--others', '--exclude-standard'];
  const [records, unseen, edited] = await Promise.all([
    listPaths(['ls-files', ...flags, ...scope(repo)], { cwd: repo.top }),
    listPaths([...PRIVATE_INDEX_ARGS, 'ls-files', '-z'], options).then((names) => new Set(names)),
    listPaths([...PRIVATE_INDEX_ARGS, 'diff-files', '-z', '--name-only'], options).then((names) => new Set(names)),
  ]);
  const untracked = records.filter((record) => record.startsWith(UNTRACKED)).map((record) => record.slice(2));
  const excess = overSizeLimit(repo.top, untracked);
  const unlisted = new Set(also);
  const candidates: Candidate[] = [];
  const consider = (name: string, tag: string): void => {
    const [isIndexed, isExcess] = [unseen.delete(name), excess.has(name)];
    if ((!isIndexed || isExcess || edited.has(name)) && !isTemporary(name)) {
      candidates.push({ name, tag, isIndexed, isExcess });
    }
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
  return { candidates, removed: [...unseen], untracked };
}

/** A folder that cannot be examined counts as present, so that its files are reported as unreadable, not deleted. */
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
