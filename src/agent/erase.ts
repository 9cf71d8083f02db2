// `prune --all`: deletes all that Baton keeps about a project outside its work tree.
import { rm } from 'node:fs/promises';
import { BatonError, collectProblem } from '../base/errors';
import { reportsFolder } from '../context/report';
import { projectHome } from '../git/layout';
import { requireWritableData, type Project } from '../git/project';
import { listSnapshots, worktreesWithSnapshots } from '../git/snapshot';
import { readJournal } from '../journal/journal';
import { pruneLogs } from '../journal/logs';
import { listActions } from '../work/actions/ledger';
import { stillRunning } from '../work/actions/settle';
import type { Pruned } from '../work/prune';
import { latestRun } from '../work/run';
import { forgetFailures } from './hook/log';
import { forgetSessionsOf } from './hook/remember';

export const ERASES =
  'This deletes the journal with its receipts, questions and action keys, and all logs, snapshots and earlier versions of private notes, for every worktree of this repository; and what you have allowed here. An action that was done can then run again. Your files and commits stay.';

export async function eraseData(project: Project): Promise<Pruned> {
  await requireWritableData(project);
  const running = (await collectProblem([], () => listActions(project)))?.actions.find(
    ({ state }) => state === 'running',
  );
  if (running) throw stillRunning(project, running);
  const run = latestRun(await collectProblem([], () => readJournal(project)));
  if (run?.isLive) throw new BatonError('blocked', 'A run is at work here, so nothing was deleted. Stop it first.');
  let snapshots = 0;
  for (const repo of project.repo ? await worktreesWithSnapshots(project.repo) : []) {
    snapshots += (await listSnapshots(repo)).length;
  }
  const logs = await pruneLogs(project, Infinity);
  await forgetSessionsOf(project.root);
  await forgetFailures(project.root);
  for (const folder of [reportsFolder(project.root), projectHome(project.root), project.dataDir]) {
    await rm(folder, { recursive: true, force: true });
  }
  return { logs, snapshots };
}
