// A commit that was staged in a copy of the index is finished only when the real index is updated. Until then, the
// user's next commit would revert it. A marker file lets the next command finish the job after a kill.
import { existsSync } from 'node:fs';
import { readFile, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeAtomic } from '../base/atomic-file';
import { BatonError, ifExists, isReadOnly } from '../base/errors';
import { arrayAt, stringAt, tryParse } from '../base/json';
import { withLock } from '../base/lock';
import { msg } from '../base/message';
import { runningPid } from '../base/process';
import { indexLock, refLocks } from './commit-obstacle';
import { GitError, gitWithLockRetry, joinPaths, tryGit } from './exec';
import { filesChanged } from './history';
import { fromProject, type Repository } from './repository';

const TIMEOUT_MS = 30_000;
/** A live git holds a ref lock for much less time than this. */
const STALE_LOCK_MS = 1000;

export interface PendingCommit {
  before: string | null;
  branch: string;
  paths: string[];
  /** The `git commit` process, which keeps running if only Baton is killed. */
  process: string;
}

export function markPending(repo: Repository, commit: PendingCommit): Promise<void> {
  return writeAtomic(markerOf(repo), JSON.stringify(commit));
}

export function forgetPending(repo: Repository): Promise<void> {
  return rm(markerOf(repo), { force: true });
}

/** Serializes commits. Each first finishes an earlier commit that was interrupted. */
export function withCommitLock<T>(repo: Repository, work: () => Promise<T>, timeoutMs = TIMEOUT_MS): Promise<T> {
  const recoverAndWork = async (): Promise<T> => {
    await recoverPendingCommit(repo, timeoutMs);
    return work();
  };
  return withLock(path.join(repo.privateDir, 'checkpoint.lock'), recoverAndWork, timeoutMs);
}

/** Does nothing while the commit is still running. */
export async function finishInterruptedCommit(repo: Repository): Promise<void> {
  if (!existsSync(markerOf(repo))) return;
  try {
    await withCommitLock(repo, () => Promise.resolve(), 0);
  } catch (error) {
    if (!(error instanceof BatonError) && !isReadOnly(error)) throw error;
  }
}

/** The caller holds the lock. */
export async function recoverPendingCommit(repo: Repository, timeoutMs = TIMEOUT_MS): Promise<void> {
  const marker = tryParse((await ifExists(readFile(markerOf(repo), 'utf8'))) ?? '');
  if (marker === undefined) return;
  const deadline = Date.now() + timeoutMs;
  const committer = stringAt(marker, 'process') ?? '';
  for (let pid = runningPid(committer); pid !== undefined; pid = runningPid(committer)) {
    if (Date.now() >= deadline) {
      const message = msg`An earlier commit is still running, as process ${pid}. Wait for it, or end it.`;
      throw new BatonError('blocked', message);
    }
    await sleep(50);
  }
  await removeOwnLocks(repo, stringAt(marker, 'branch') ?? '');
  const id = await commitAfter(repo, stringAt(marker, 'before') ?? null);
  if (id !== null && !(await updateIndex(repo, id, arrayAt(marker, 'paths').map(String)))) {
    throw new BatonError(
      'blocked',
      msg`The checkpoint is committed, but git’s index is locked. When no git is running, delete ${indexLock(repo)}; the next Baton command then brings the index up to date.`,
    );
  }
  await forgetPending(repo);
}

/** A lock that is newer than the marker and is not released was left by the killed git. */
async function removeOwnLocks(repo: Repository, branch: string): Promise<void> {
  const began = (await stat(markerOf(repo))).mtimeMs;
  for (const lock of refLocks(repo, branch)) {
    const time = (await ifExists(stat(lock)))?.mtimeMs;
    if (time === undefined || time < began) continue;
    await sleep(Math.min(STALE_LOCK_MS, Math.max(0, time + STALE_LOCK_MS - Date.now())));
    if ((await ifExists(stat(lock)))?.mtimeMs === time) await rm(lock, { force: true });
  }
}

/** HEAD, if its parent is `before`. */
async function commitAfter({ top }: Repository, before: string | null): Promise<string | null> {
  const [head = null, parent = null] = await Promise.all(
    ['HEAD', 'HEAD^'].map((name) => tryGit(['rev-parse', '-q', '--verify', name], { cwd: top })),
  );
  return parent === before ? head : null;
}

/** Updates the real index for the files that the commit changed. Returns false if the index is locked. */
export async function updateIndex(repo: Repository, id: string, paths: readonly string[]): Promise<boolean> {
  // A hook may have added files of its own.
  const names = new Set([...paths, ...(await filesChanged(repo, id))]);
  // With no paths, git would reset them all.
  if (names.size === 0) return true;
  const args = ['--literal-pathspecs', 'reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul', id];
  const input = joinPaths([...names].map((name) => fromProject(repo, name)));
  try {
    await gitWithLockRetry(args, { cwd: repo.top, input, unkillable: true });
    return true;
  } catch (error) {
    if (error instanceof GitError && error.output.includes('.lock')) return false;
    throw error;
  }
}

function markerOf(repo: Repository): string {
  return path.join(repo.privateDir, 'checkpoint.json');
}
