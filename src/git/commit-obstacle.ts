// Why no commit can be made. Each sentence names the remedy, and the caller says how to try again.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BatonError } from '../base/errors';
import { listSome } from '../base/text';
import type { Repository } from './repository';
import { ask, type GitError } from './run';
import type { TreeStatus } from './status';

/** Editors refresh the index all the time, so its lock is worth a short wait. */
const LOCK_WAIT = { tries: 30, pauseMs: 50 };

/** `begunOn` is the branch that the commit is meant for: null for a detached HEAD, undefined for any. */
export async function commitObstacle(
  repo: Repository,
  { operation, branch, changes }: TreeStatus,
  begunOn?: string | null,
): Promise<string | undefined> {
  if (operation === 'bisect') {
    return 'A bisect is in progress, so Baton made no commit. End it with `git bisect reset`.';
  }
  if (operation) {
    return `A ${operation} is in progress, so Baton made no commit. Finish it with \`git ${operation} --continue\`, or abort it.`;
  }
  if (branch === null) {
    return 'HEAD is detached, so Baton made no commit. Switch to a branch, or create one with `git switch -c NAME`.';
  }
  if (typeof begunOn === 'string' && branch !== begunOn) {
    return `The branch changed from ${begunOn} to ${branch} during the handoff, so Baton made no commit. Switch back to ${begunOn}.`;
  }
  const conflicted = changes.filter((change) => change.kind === 'conflicted').map((change) => change.path);
  if (conflicted.length > 0) {
    return `There are unresolved conflicts in ${listSome(conflicted, 3)}, so Baton made no commit. Resolve them.`;
  }
  if (!(await hasIdentity(repo))) {
    return 'git does not know who you are, so Baton made no commit. Run `git config user.name "Your Name"` and `git config user.email you@example.com`.';
  }
  for (let tries = 0; existsSync(indexLock(repo)); tries++) {
    if (tries === LOCK_WAIT.tries) return lockedBy(indexLock(repo));
    await sleep(LOCK_WAIT.pauseMs);
  }
  return undefined;
}

export async function hasIdentity(repo: Repository): Promise<boolean> {
  const identities = await Promise.all(
    ['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT'].map((name) => ask(['var', name], { cwd: repo.top })),
  );
  return !identities.includes(undefined);
}

export function indexLock({ gitDir }: Repository): string {
  return path.join(gitDir, 'index.lock');
}

/** The locks that a commit takes to move its branch. */
export function refLocks({ gitDir, commonDir }: Repository, branch: string): string[] {
  return [
    path.join(gitDir, 'HEAD.lock'),
    path.join(commonDir, 'refs', 'heads', `${branch}.lock`),
    path.join(commonDir, 'reftable', 'tables.list.lock'),
  ];
}

export function lockedBy(file: string): string {
  return `git is locked by ${file}, so Baton made no commit. If no git is running, delete that file.`;
}

export async function explainRejection(repo: Repository, branch: string, { output }: GitError): Promise<BatonError> {
  const lock = refLocks(repo, branch).find((file) => existsSync(file));
  if (lock !== undefined && output.includes('lock')) return new BatonError('failed', lockedBy(lock), output);
  const cause = /failed to sign|gpg failed|failed to write commit object/i.test(output)
    ? 'git could not sign the commit. Unlock or fix your signing key.'
    : (await hasCommitHook(repo))
      ? 'git rejected the commit, most likely through a hook. Fix what it reports.'
      : 'git rejected the commit. Fix what it reports.';
  return new BatonError('failed', cause, output);
}

async function hasCommitHook({ top }: Repository): Promise<boolean> {
  const folder = await ask(['rev-parse', '--git-path', 'hooks'], { cwd: top, withHooks: true });
  const configured = await ask(['config', '--get-regexp', '^hook\\..+\\.event$'], { cwd: top });
  return (
    configured !== undefined ||
    ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'reference-transaction'].some((name) =>
      existsSync(path.resolve(top, folder ?? '', name)),
    )
  );
}
