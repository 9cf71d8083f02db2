// `prune --all`: deletes all data that Baton stores about a project outside its working tree.
import { rm } from 'node:fs/promises';
import { AGENTS, homeOf } from '../adapters/registry';
import { reportsFolder } from '../adapters/reported/reports';
import { BatonError, collectProblem } from '../base/errors';
import { msg } from '../base/message';
import { otherCheckouts, rootOf } from '../git/checkouts';
import { projectHome } from '../git/layout';
import { removeMergeDriver } from '../git/merge-driver';
import { requireWritableData, type Project } from '../git/project';
import { listSnapshots, worktreesWithSnapshots } from '../git/snapshot';
import { readJournal } from '../journal/journal';
import { pruneLogs } from '../journal/logs';
import { listActions, stillRunningError } from '../work/actions/ledger';
import { latestRun } from '../work/latest-run';
import type { Pruned } from '../work/prune';
import { deleteHookCachesOf } from './hook/cache-writer';
import { deleteFailures } from './hook/log';

export const ERASE_WARNING = msg`This deletes the journal with its receipts, questions and action keys, and all logs, snapshots and earlier versions of private notes, for every worktree of this repository; and what you have allowed here. An action that was done can then run again. Your files and commits stay.`;

export async function eraseData(project: Project): Promise<Pruned> {
  await requireWritableData(project);
  const ledger = await collectProblem([], () => listActions(project));
  const running = ledger?.actions.find(({ state }) => state === 'running');
  if (running) throw stillRunningError(project, running);
  const run = latestRun(await collectProblem([], () => readJournal(project)));
  if (run?.isLive) throw new BatonError('blocked', msg`A run is in progress, so nothing was deleted. Stop it first.`);
  let snapshots = 0;
  for (const repo of project.repo ? await worktreesWithSnapshots(project.repo) : []) {
    snapshots += (await listSnapshots(repo)).length;
  }
  const logs = await pruneLogs(project, Infinity);
  await deleteHookCachesOf(project.root);
  await deleteFailures(project.root);
  if (project.repo) await removeMergeDriver(project.repo);
  // Another worktree's grant would be inherited again.
  const grants = otherCheckouts(project.repo).map((other) => projectHome(rootOf(other)));
  const folders = [reportsFolder(project.root), ...grants, projectHome(project.root), project.dataDir];
  for (const agent of AGENTS) folders.unshift(...((await agent.storedFor?.(homeOf(agent), project.root)) ?? []));
  for (const folder of folders) await rm(folder, { recursive: true, force: true });
  return { logs, snapshots };
}
