// The run's own worktree and branch.
import { existsSync } from 'node:fs';
import { cp, mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../base/atomic-file';
import { resolveInside } from '../base/paths';
import { isAncestor, readCommits, resolveCommit } from '../git/history';
import { ownerFile } from '../git/layout';
import { requireRepository } from '../git/project';
import { ask, git } from '../git/run';
import { copySubmodules } from '../git/submodules';
import { appendEvent, readJournal } from '../journal/journal';
import { Halt, type Run } from './run';

/** It can be done again after a kill at any point, and makes a worktree that was deleted anew from its branch. */
export async function openWorktree(run: Run): Promise<void> {
  const { home, plan, state } = run;
  const { top, commonDir } = requireRepository(home);
  // Every process of the run has been ended, so no git holds these.
  await rm(path.join(commonDir, 'refs', 'heads', `${plan.branch}.lock`), { force: true });
  if (state.hasWorktree && existsSync(plan.worktree)) {
    await run.open();
    for (const name of ['index.lock', 'HEAD.lock', 'reftable/tables.list.lock']) {
      await rm(path.join(requireRepository(run.project).gitDir, name), { force: true });
    }
    return;
  }

  await ask(['worktree', 'remove', '--force', '--force', plan.worktree], { cwd: top });
  await rm(plan.worktree, { recursive: true, force: true });
  await mkdir(path.dirname(plan.worktree), { recursive: true, mode: 0o700 });
  const start = state.hasWorktree ? `refs/heads/${plan.branch}` : plan.origin;
  await git(['worktree', 'add', '--quiet', '--no-track', '-B', plan.branch, plan.worktree, start], {
    cwd: top,
    unkillable: true,
  });
  for (const { path: name, reason } of await copySubmodules(top, plan.worktree)) {
    run.log(`The submodule ${name} is empty in the run’s worktree: ${reason}.`);
  }
  await mkdir(plan.root, { recursive: true });
  await run.open();
  await writeAtomic(ownerFile(requireRepository(run.project)), home.worktree);
  await run.open();
  for (const name of plan.config.copyIgnored) {
    const source = await resolveInside(top, home.root, name);
    if (existsSync(source)) await cp(source, path.join(plan.root, name), { recursive: true, verbatimSymlinks: true });
  }
  // Failures that the user has accepted as old are no new failures here either.
  const check = (await readJournal(home)).latest('check')?.data;
  if (check?.accepted.length) await appendEvent(run.project, 'check', check);
  await run.save({ hasWorktree: true });
}

export async function headOf(run: Run): Promise<string> {
  const head = await resolveCommit(requireRepository(run.project), 'HEAD');
  if (head === undefined) throw new Halt('stopped', `The branch ${run.plan.branch} is gone.`);
  return head;
}

/**
 * Keeps the agent's files, and its commits if they build on `head`. Otherwise the branch goes back there: the agent has
 * left or rewritten it, or has written a trailer that only Baton may.
 */
export async function reclaimBranch(run: Run, head: string): Promise<void> {
  const repo = requireRepository(run.project);
  const ref = `refs/heads/${run.plan.branch}`;
  const options = { cwd: repo.top, unkillable: true };
  const now = await resolveCommit(repo, 'HEAD');
  const isSound = now !== undefined && (await isAncestor(repo, head, now)) && !(await hasVerifiedSince(run, head));
  await git(['update-ref', ref, isSound ? now : head], options);
  await git(['symbolic-ref', 'HEAD', ref], options);
  await git(['reset', '--quiet'], options);
}

export async function hasVerifiedSince(run: Run, head: string): Promise<boolean> {
  const commits = await readCommits(requireRepository(run.project), ['HEAD', `^${head}`]);
  return commits.some(({ trailers }) => trailers.Verified !== undefined);
}
