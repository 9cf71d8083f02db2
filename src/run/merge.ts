// Brings a run's branch into the user's checkout.
import { existsSync } from 'node:fs';
import { BatonError } from '../base/errors';
import { changesIn, type FileChange } from '../evidence/restore';
import { pointNamed } from '../evidence/restore-points';
import { requireRepository, type Project } from '../git/project';
import { git, GitError } from '../git/run';
import { fetchSubmodules } from '../git/submodules';
import { appendEvent } from '../journal/journal';
import type { RunView } from '../work/run';
import { requireResumable } from './control';
import { asRunner } from './runner';

/** All that the branch has changed. */
export async function changesOf(project: Project, { plan }: RunView): Promise<FileChange[]> {
  return changesIn(project, { ...(await pointNamed(project, `refs/heads/${plan.branch}`)), base: plan.origin });
}

/** The worktree stays, with its ignored files. */
export async function mergeRun(project: Project): Promise<RunView> {
  const run = await requireResumable(project);
  const { id, plan, record } = run;
  const { top } = requireRepository(project);
  await asRunner(project, async () => {
    if (existsSync(plan.worktree)) await fetchSubmodules(plan.worktree, top, plan.branch);
    await git(['merge', '--no-edit', plan.branch], { cwd: top, withHooks: true }).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      throw new BatonError(
        'failed',
        `git could not merge ${plan.branch}. Resolve what it reports, or undo it with \`git merge --abort\`.`,
        error.output,
      );
    });
    await appendEvent(project, 'run', { ...record, merged: true }, id);
  });
  return run;
}
