// What a user does to a run, from any process.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY_MS } from '../base/duration';
import { BatonError } from '../base/errors';
import { identityOf } from '../base/process';
import { launch } from '../base/stable-cli';
import { AGENTS } from '../context/agents';
import { requireWritableData, type Project } from '../git/project';
import { pruneConversations } from '../journal/conversations';
import { appendEvent, readJournal } from '../journal/journal';
import type { Limits, RunRecord } from '../journal/run-records';
import { requireText, withdrawApprovals } from '../work/matters';
import { hasEnded, latestRun, STOPPED_BY_USER, type RunView } from '../work/run';
import type { Proposal } from './plan';
import { endProcesses, requireNoAgentLeft } from './processes';
import { asRunner, requireRun, runIsTaken } from './runner';

const LOOK_MS = 100;
const PATIENCE_MS = 60_000;

const NEW_RUN: RunRecord = {
  state: 'paused',
  reason: 'It has not begun yet. Resume it.',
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

/** Records the run. A runner then takes it up. */
export async function createRun(project: Project, { id, plan }: Proposal): Promise<void> {
  await requireWritableData(project);
  await asRunner(project, async () => {
    const other = latestRun(await readJournal(project));
    if (other && !hasEnded(other)) throw new BatonError('blocked', 'Another run has been started here meanwhile.');
    await appendEvent(project, 'plan', plan, id);
    await appendEvent(project, 'run', NEW_RUN, id);
    await pruneConversations(project, Date.now() - project.config.retentionDays * DAY_MS, id);
  });
}

export async function requireResumable(project: Project): Promise<RunView> {
  const run = await requireRun(project);
  if (project.owner !== undefined) {
    throw new BatonError('usage', 'Resume the run from your checkout, not from its own worktree.');
  }
  if (run.isLive) throw runIsTaken();
  return run;
}

/** Starts a runner that outlives this process, and returns once it has taken the run up. */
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
  // The project is named by the working folder alone, since on Windows cmd.exe would interpret an argument.
  const { command, args } = launch(['run', 'resume', '--foreground']);
  // An editor that was opened from an agent's shell has that agent's variables.
  const unset = Object.fromEntries(
    Object.values(AGENTS).flatMap(({ shellVariables }) => shellVariables.map((name) => [name, undefined])),
  );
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
      throw new BatonError('blocked', 'Another process has taken the run up.');
    }
    if (hasExited && run.event !== before.event) return run;
    if (hasExited) {
      throw new BatonError('failed', 'The runner could not start. `baton run resume --foreground` shows why.');
    }
    await sleep(LOOK_MS);
  }
}

/** Waits up to a minute for it to take effect. */
export async function haltRun(project: Project, wish: 'pause' | 'stop'): Promise<RunView> {
  let run = await requireRun(project);
  if (run.isLive && run.runner !== null) {
    await appendEvent(project, 'wish', { wish, runner: run.runner }, run.id);
    for (const began = Date.now(); run.isLive && Date.now() - began < PATIENCE_MS; run = await requireRun(project)) {
      await sleep(LOOK_MS);
    }
  }
  if (run.isLive || hasEnded(run) || (wish === 'pause' && run.runner === null)) return run;
  // There is no runner to do it, and one that was killed may have left its agent behind.
  await asRunner(project, async () => {
    const { id, record } = await requireRun(project);
    await endProcesses(id, record.processes);
    await requireNoAgentLeft(project, id);
    if (wish === 'stop') await withdrawApprovals(project);
    const [state, reason] =
      wish === 'stop' ? (['stopped', STOPPED_BY_USER] as const) : (['paused', 'Paused by you.'] as const);
    await appendEvent(project, 'run', { ...record, state, reason, runner: null, processes: [], percent: null }, id);
  });
  return requireRun(project);
}

export async function tellRun(project: Project, text: string): Promise<string> {
  const direction = requireText(text, 'The direction');
  const { id, state } = await requireRun(project);
  if (state === 'done') throw new BatonError('failed', 'The run is done, so there is no session to tell.');
  return (await appendEvent(project, 'direction', { run: id, text: direction }, randomUUID())).id;
}
