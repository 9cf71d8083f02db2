// Explains why a commit cannot be made. Each message names the remedy, and the caller adds how to try again.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BatonError } from '../base/errors';
import { listSome, msg, type Text } from '../base/message';
import { tryGit, type GitError } from './exec';
import type { Repository } from './repository';
import type { TreeStatus } from './status';

/** Editors refresh the index often, so wait briefly for its lock. */
const LOCK_WAIT = { tries: 30, pauseMs: 50 };

/** `expectedBranch` must be checked out. Null or undefined allows any branch. */
export async function commitObstacle(
  repo: Repository,
  { operation, branch, changes }: TreeStatus,
  expectedBranch?: string | null,
): Promise<Text | undefined> {
  if (operation === 'bisect') {
    return msg`A bisect is in progress, so Baton cannot commit. End it with \`git bisect reset\`.`;
  }
  if (operation) {
    return msg`A ${operation} is in progress, so Baton cannot commit. Finish it with \`git ${operation} --continue\`, or abort it.`;
  }
  if (branch === null) {
    return msg`HEAD is detached, so Baton cannot commit. Switch to a branch, or create one with \`git switch -c NAME\`.`;
  }
  if (typeof expectedBranch === 'string' && branch !== expectedBranch) {
    return msg`The branch changed from ${expectedBranch} to ${branch} during the handoff, so Baton cannot commit. Switch back to ${expectedBranch}.`;
  }
  const conflicted = changes.filter((change) => change.kind === 'conflicted').map((change) => change.path);
  if (conflicted.length > 0) {
    return msg`There are unresolved conflicts in ${listSome(conflicted, 3)}, so Baton cannot commit. Resolve them.`;
  }
  if (!(await hasIdentity(repo))) {
    return msg`git does not know who you are, so Baton cannot commit. Run \`git config user.name "Your Name"\` and \`git config user.email you@example.com\`.`;
  }
  for (let tries = 0; existsSync(indexLock(repo)); tries++) {
    if (tries === LOCK_WAIT.tries) return lockedBy(indexLock(repo));
    await sleep(LOCK_WAIT.pauseMs);
  }
  return undefined;
}

export async function hasIdentity(repo: Repository): Promise<boolean> {
  const identities = await Promise.all(
    ['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT'].map((name) => tryGit(['var', name], { cwd: repo.top })),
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

export function lockedBy(file: string): Text {
  return msg`git is locked by ${file}, so Baton cannot commit. If no git is running, delete that file.`;
}

export async function explainRejection(repo: Repository, branch: string, { output }: GitError): Promise<BatonError> {
  const lock = refLocks(repo, branch).find((file) => existsSync(file));
  if (lock !== undefined && output.includes('lock')) return new BatonError('failed', lockedBy(lock), output);
  const cause = /failed to sign|gpg failed|failed to write commit object/i.test(output)
    ? msg`git could not sign the commit. Unlock or fix your signing key.`
    : (await hasCommitHook(repo))
      ? msg`git rejected the commit, most likely through a hook. Fix what it reports.`
      : msg`git rejected the commit. Fix what it reports.`;
  return new BatonError('failed', cause, output);
}

async function hasCommitHook({ top }: Repository): Promise<boolean> {
  const folder = await tryGit(['rev-parse', '--git-path', 'hooks'], { cwd: top, withHooks: true });
  const configured = await tryGit(['config', '--get-regexp', '^hook\\..+\\.event$'], { cwd: top });
  return (
    configured !== undefined ||
    ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'reference-transaction'].some((name) =>
      existsSync(path.resolve(top, folder ?? '', name)),
    )
  );
}
