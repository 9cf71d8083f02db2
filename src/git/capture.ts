// Stores the work tree's exact bytes as a git tree, without changing the user's files, index or refs.
// Git stores only whether a file is executable, so other permissions are kept beside the tree.
import { lstatSync, type Stats } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { retryWhileBusy } from '../base/atomic-file';
import { ifExists } from '../base/errors';
import type { Text } from '../base/message';
import { entryAt, parentsOf } from '../base/paths';
import { findCandidates, listWorkTree, readIndexed, type Candidates } from './candidates';
import { GitError, tryGit, type GitOptions } from './exec';
import { toProject, type Repository } from './repository';
import { screenFile, SKIP_REASONS, type SkippedFile } from './screen';
import { addPaths, createStore, inStore, removePaths, withIndexCopy, writeTree } from './store';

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

export interface Capture {
  tree: string;
  skipped: SkippedFile[];
  permissions?: Permissions;
}

interface CaptureOptions {
  /** Names files to include even if git ignores them. It is called while git lists the others. */
  also?: () => readonly string[] | Promise<readonly string[]>;
  /** Called while git writes the tree, when a core is free for other work. A retry calls it again. */
  meanwhile?: () => void;
}

export async function captureTree(repo: Repository, { also, meanwhile }: CaptureOptions = {}): Promise<Capture> {
  await createStore(repo);
  const index = indexOf(repo);
  for (let attempt = 1; ; attempt++) {
    try {
      const listing = Promise.all([listWorkTree(repo), also?.() ?? []]);
      listing.catch(() => undefined); // A failure is thrown below, once the index has been copied.
      return await withIndexCopy(repo, index, async (copy) => {
        const options = inStore(repo, copy);
        const [[listed, named], indexed] = await Promise.all([listing, readIndexed(repo, copy)]);
        const { skipped, untracked } = await refresh(repo, findCandidates(repo, listed, named, indexed), options);
        const [tree] = await Promise.all([writeTree(options), yieldToEventLoop().then(meanwhile)]);
        await ifExists(retryWhileBusy(() => rename(copy, index)));
        return { tree, skipped, permissions: privatePermissions(repo.top, [...untracked, ...named]) };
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
  { candidates, removed, untracked }: Candidates,
  options: GitOptions,
): Promise<{ skipped: SkippedFile[]; untracked: string[] }> {
  const added: string[] = [];
  const skipped = new Map<string, Text>();
  const isFolder = folderTester(repo);
  let committed: Set<string> | undefined;

  for (const [index, { name, isSparse, isIndexed, isExcess }] of candidates.entries()) {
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
    if (verdict === 'gone' && isSparse) skipped.set(noFolder ?? name, SKIP_REASONS.sparse);
    else if (verdict && verdict !== 'gone') skipped.set(name.replace(/\/$/, ''), SKIP_REASONS[verdict]);
  }
  await removePaths(removed, options);
  await addPaths(added, options);
  return {
    skipped: [...skipped].map(([name, reason]) => ({ path: toProject(repo, name), reason })),
    untracked: untracked.filter((name) => !skipped.has(name)),
  };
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
