// What a user does to a run, from any process: start, halt, direct and merge it.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { AGENTS } from '../adapters/registry';
import { DAY_MS } from '../base/duration';
import { BatonError } from '../base/errors';
import { msg } from '../base/message';
import { identityOf } from '../base/process';
import { launcherCommand } from '../base/stable-cli';
import { changesIn, type FileChange } from '../evidence/restore';
import { findRestorePoint } from '../evidence/restore-points';
import { git, GitError } from '../git/exec';
import { requireRepository, requireWritableData, type Project } from '../git/project';
import { fetchSubmodules } from '../git/submodules';
import { pruneConversations } from '../journal/conversations';
import { appendEvent, readJournal } from '../journal/journal';
import type { Limits, RunRecord } from '../journal/run-records';
import { hasEnded, latestRun, STOPPED_BY_USER, type RunView } from '../work/latest-run';
import { requireText, withdrawApprovals } from '../work/pending-items';
import type { RunProposal } from './plan';
import { endProcesses, requireNoAgentLeft } from './processes';
import { requireRun, runInUseError, withRunLock } from './runner';

const POLL_MS = 100;
const HALT_TIMEOUT_MS = 60_000;

const NEW_RUN: RunRecord = {
  state: 'paused',
  reason: msg`It has not started yet. Resume it.`,
  runner: null,
  processes: [],
  hasWorktree: false,
  base: null,
  tests: 0,
  step: null,
  rollback: null,
  feedback: null,
  attempts: {},
  verified: [],
  aside: [],
  sinceCleanup: 0,
  unchanged: 0,
  fruitless: 0,
  sessions: 0,
  elapsedMs: 0,
  costUsd: null,
  percent: null,
  features: { verified: 0, total: 0 },
  denials: [],
  merged: false,
};

/** Records the run in the journal. A runner starts it. */
export async function createRun(project: Project, { id, plan }: RunProposal): Promise<void> {
  await requireWritableData(project);
  await withRunLock(project, async () => {
    const other = latestRun(await readJournal(project));
    if (other && !hasEnded(other)) throw new BatonError('blocked', msg`Another run has just been started here.`);
    await appendEvent(project, 'plan', plan, id);
    await appendEvent(project, 'run', NEW_RUN, id);
    await pruneConversations(project, Date.now() - project.config.retentionDays * DAY_MS, id);
  });
}

export async function requireResumable(project: Project): Promise<RunView> {
  const run = await requireRun(project);
  if (project.owner !== undefined) {
    throw new BatonError('usage', msg`Resume the run from your checkout, not from its own worktree.`);
  }
  if (run.isLive) throw runInUseError();
  return run;
}

/** Starts a runner that outlives this process, and returns once the runner has started. */
export async function launchRunner(
  project: Project,
  limits: Partial<Limits> = {},
  env: NodeJS.ProcessEnv = {},
): Promise<RunView> {
  const before = await requireResumable(project);
  if (before.state === 'done') return before;
  if (Object.keys(limits).length > 0) {
    await appendEvent(project, 'plan', { ...before.plan, limits: { ...before.plan.limits, ...limits } }, before.id);
  }
  // The project is passed as the working folder, because on Windows cmd.exe would interpret an argument.
  const { command, args } = launcherCommand(['run', 'resume', '--foreground']);
  // An editor that was opened from an agent's shell has that agent's variables.
  const unset = Object.fromEntries(AGENTS.flatMap(({ shell }) => shell.variables.map((name) => [name, undefined])));
  const child = spawn(command, args, {
    cwd: project.root,
    env: { ...process.env, ...unset, ...env },
    detached: true,
    stdio: 'ignore',
    windowsHide: true,
  });
  child.on('error', () => undefined).unref();
  const own = child.pid === undefined ? undefined : identityOf(child.pid);
  for (;;) {
    const hasExited = own === undefined || child.exitCode !== null || child.signalCode !== null;
    const run = await requireRun(project);
    if (run.isLive && (run.runner === own || process.platform === 'win32')) return run;
    if (hasExited && child.exitCode === 3 && run.isLive) {
      throw new BatonError('blocked', msg`Another process has resumed the run.`);
    }
    if (hasExited && run.event !== before.event) return run;
    if (hasExited) {
      throw new BatonError(
        'failed',
        msg`The runner could not start. Run \`baton run resume --foreground\` to see why.`,
      );
    }
    await sleep(POLL_MS);
  }
}

/** Asks the runner to pause or stop, and waits up to a minute for that. */
export async function haltRun(project: Project, request: 'pause' | 'stop'): Promise<RunView> {
  let run = await requireRun(project);
  if (run.isLive && run.runner !== null) {
    await appendEvent(project, 'wish', { wish: request, runner: run.runner }, run.id);
    for (
      const began = Date.now();
      run.isLive && Date.now() - began < HALT_TIMEOUT_MS;
      run = await requireRun(project)
    ) {
      await sleep(POLL_MS);
    }
  }
  if (run.isLive || hasEnded(run) || (request === 'pause' && run.runner === null)) return run;
  // No runner is alive to handle the request, and a killed runner may have left its agent running.
  await withRunLock(project, async () => {
    const { id, record } = await requireRun(project);
    await endProcesses(id, record.processes);
    await requireNoAgentLeft(project, id);
    if (request === 'stop') await withdrawApprovals(project);
    const [state, reason] =
      request === 'stop' ? (['stopped', STOPPED_BY_USER] as const) : (['paused', msg`Paused by you.`] as const);
    await appendEvent(project, 'run', { ...record, state, reason, runner: null, processes: [], percent: null }, id);
  });
  return requireRun(project);
}

export async function tellRun(project: Project, text: string): Promise<string> {
  const direction = requireText(text, msg`The direction`);
  const { id, state } = await requireRun(project);
  if (state === 'done') throw new BatonError('failed', msg`The run is done, so there is no session to tell.`);
  return (await appendEvent(project, 'direction', { run: id, text: direction }, randomUUID())).id;
}

/** The files that the run's branch has changed. */
export async function changesOfRun(project: Project, { plan }: RunView): Promise<FileChange[]> {
  return changesIn(project, { ...(await findRestorePoint(project, `refs/heads/${plan.branch}`)), base: plan.origin });
}

/** Merges the run's branch into the user's checkout. The worktree stays, with its ignored files. */
export async function mergeRun(project: Project): Promise<RunView> {
  const run = await requireResumable(project);
  const { id, plan, record } = run;
  const { top } = requireRepository(project);
  await withRunLock(project, async () => {
    if (existsSync(plan.worktree)) await fetchSubmodules(plan.worktree, top, plan.branch);
    await git(['merge', '--no-edit', plan.branch], { cwd: top, withHooks: true }).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      const message = msg`git could not merge ${plan.branch}. Resolve what it reports, or undo it with \`git merge --abort\`.`;
      throw new BatonError('failed', message, error.output);
    });
    await appendEvent(project, 'run', { ...record, merged: true }, id);
  });
  return run;
}
