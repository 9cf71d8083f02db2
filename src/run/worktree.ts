// The run's own worktree and branch.
import { existsSync } from 'node:fs';
import { cp, mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../base/atomic-file';
import { msg } from '../base/message';
import { resolveInside } from '../base/paths';
import { git, tryGit } from '../git/exec';
import { isAncestor, readCommits } from '../git/history';
import { ownerFile } from '../git/layout';
import { requireRepository } from '../git/project';
import { headCommit } from '../git/refs';
import { copySubmodules } from '../git/submodules';
import { appendEvent, readJournal } from '../journal/journal';
import { Halt, type Run } from './active-run';

/** Safe to repeat after a kill at any point. Recreates a deleted worktree from its branch. */
export async function openWorktree(run: Run): Promise<void> {
  const { home, plan, state } = run;
  const { top, commonDir } = requireRepository(home);
  // The run's processes have been ended, so any lock file is stale.
  await rm(path.join(commonDir, 'refs', 'heads', `${plan.branch}.lock`), { force: true });
  if (state.hasWorktree && existsSync(plan.worktree)) {
    await run.open();
    for (const name of ['index.lock', 'HEAD.lock', 'reftable/tables.list.lock']) {
      await rm(path.join(requireRepository(run.project).gitDir, name), { force: true });
    }
    return;
  }

  await tryGit(['worktree', 'remove', '--force', '--force', plan.worktree], { cwd: top });
  await rm(plan.worktree, { recursive: true, force: true });
  await mkdir(path.dirname(plan.worktree), { recursive: true, mode: 0o700 });
  const start = state.hasWorktree ? `refs/heads/${plan.branch}` : plan.origin;
  await git(['worktree', 'add', '--quiet', '--no-track', '-B', plan.branch, plan.worktree, start], {
    cwd: top,
    unkillable: true,
  });
  for (const { path: name, reason } of await copySubmodules(top, plan.worktree)) {
    run.log(msg`The submodule ${name} is empty in the run’s worktree: ${reason}.`);
  }
  await mkdir(plan.root, { recursive: true });
  await run.open();
  await writeAtomic(ownerFile(requireRepository(run.project)), home.worktree);
  await run.open();
  for (const name of plan.config.copyIgnored) {
    const source = await resolveInside(top, home.root, name);
    if (existsSync(source)) await cp(source, path.join(plan.root, name), { recursive: true, verbatimSymlinks: true });
  }
  // Failures that the user has accepted as old stay accepted in the worktree.
  const check = (await readJournal(home)).latest('check')?.data;
  if (check?.accepted.length) await appendEvent(run.project, 'check', check);
  await run.save({ hasWorktree: true });
}

export async function headOf(run: Run): Promise<string> {
  const head = await headCommit(requireRepository(run.project));
  if (head === undefined) throw new Halt('stopped', msg`The branch ${run.plan.branch} is gone.`);
  return head;
}

/**
 * Keeps the agent's files, and its commits if they build on `head`. Resets the branch to `head` if the agent has left
 * or rewritten the branch, or has forged a `Baton-Verified` trailer.
 */
export async function reclaimBranch(run: Run, head: string): Promise<void> {
  const repo = requireRepository(run.project);
  const ref = `refs/heads/${run.plan.branch}`;
  const options = { cwd: repo.top, unkillable: true };
  const now = await headCommit(repo);
  const isValid = now !== undefined && (await isAncestor(repo, head, now)) && !(await hasVerifiedSince(run, head));
  await git(['update-ref', ref, isValid ? now : head], options);
  await git(['symbolic-ref', 'HEAD', ref], options);
  await git(['reset', '--quiet'], options);
}

export async function hasVerifiedSince(run: Run, head: string): Promise<boolean> {
  const commits = await readCommits(requireRepository(run.project), ['HEAD', `^${head}`]);
  return commits.some(({ trailers }) => trailers.Verified !== undefined);
}
