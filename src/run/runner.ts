// The process that drives a run. It journals each step before starting it, so another process can resume after a kill.
import { randomUUID } from 'node:crypto';
import { describeDuration } from '../base/duration';
import { BatonError, textOfError } from '../base/errors';
import { withLock } from '../base/lock';
import { msg, plural, sentences, splitMultiline, type Text } from '../base/message';
import { identityOf } from '../base/process';
import { markedEnvironment } from '../base/process-tree';
import { removeKeysFromEnv } from '../base/secrets';
import { stampSync } from '../base/stamp';
import { codeFingerprint } from '../evidence/fingerprint';
import type { Project } from '../git/project';
import { journalFile, readJournal, runLockOf } from '../journal/journal';
import type { Limits, Step } from '../journal/run-records';
import { readStateFiles } from '../notes/state-files';
import { recordHold } from '../sessions/holds';
import { latestRun, ROLE_NAMES, STOPPED_BY_USER, type RunView } from '../work/latest-run';
import { Halt, Run, type Job } from './active-run';
import { rollBack } from './baseline';
import { chooseJob } from './choose';
import { engineOf } from './engines/engines';
import { MAX_ATTEMPTS } from './failed-attempts';
import { setUp } from './health';
import { judgeSession } from './judge';
import { markOf, requireNoAgentLeft, withAgentHeartbeat } from './processes';
import { runSession } from './session';
import { headOf, openWorktree, reclaimBranch } from './worktree';

/** More sessions than all the attempts at two features. */
const MAX_UNCHANGED = 7;
const MAX_FRUITLESS = 15;

export interface RunnerOptions {
  /** These replace the limits in the run's plan. */
  limits?: Partial<Limits>;
  /** Pauses the run immediately. */
  signal?: AbortSignal;
  onLine?: (line: Text) => void;
}

export async function requireRun(project: Project): Promise<RunView> {
  const run = latestRun(await readJournal(project));
  if (run) return run;
  throw new BatonError('failed', msg`No run has been started here. Run \`baton run start\` to start one.`);
}

/** Fails immediately if another process has the lock of the project's run. */
export function withRunLock<T>(home: Project, work: () => Promise<T>): Promise<T> {
  let hasEntered = false;
  const enter = (): Promise<T> => {
    hasEntered = true;
    return work();
  };
  return withLock(runLockOf(home), enter, 0).catch((error: unknown) => {
    throw !hasEntered && error instanceof BatonError ? runInUseError() : error;
  });
}

export function runInUseError(): BatonError {
  return new BatonError('blocked', msg`Another process is driving this run. Run \`baton run status\` to see it.`);
}

/** Drives the run until it halts. The API keys leave this process's environment, so only the agent gets them. */
export function driveRun(home: Project, { limits, signal, onLine }: RunnerOptions): Promise<void> {
  return withRunLock(home, async () => {
    const view = await requireRun(home);
    if (view.state === 'done') return;
    const run = new Run(home, view.id, view.plan, view.record, removeKeysFromEnv(), onLine);
    Object.assign(process.env, markedEnvironment(markOf(run.id)));
    // A user who resumes a stopped run wants it to try again.
    const fresh = view.state === 'stopped' && {
      unchanged: 0,
      fruitless: 0,
      attempts: { ...view.attempts, initializer: 0, repairer: 0 },
    };
    await run.save({ runner: identityOf(), state: 'working', reason: msg`Starting.`, merged: false, ...fresh });
    if (limits && Object.keys(limits).length > 0) await run.pin({ limits: { ...run.plan.limits, ...limits } });
    const stopWatching = watchStopRequests(run, signal);
    const halt = await runWithHeartbeat(run).catch((error: unknown) =>
      error instanceof Halt
        ? error
        : (run.pendingHalt ?? new Halt('stopped', msg`Baton could not continue: ${textOfError(error)}`)),
    );
    stopWatching();
    await run.endProcesses();
    run.log(halt.reason);
    await run.save({ state: halt.state, reason: halt.reason, runner: null, percent: null });
  });
}

async function runWithHeartbeat(run: Run): Promise<never> {
  await run.endProcesses();
  await requireNoAgentLeft(run.home, run.id);
  return withAgentHeartbeat(run.home, run.id, (pipe) => {
    run.pipe = pipe;
    return runSessions(run);
  });
}

async function runSessions(run: Run): Promise<never> {
  await openWorktree(run);
  const { keepsConversation } = engineOf(run.plan.engine);
  const interrupted = run.state.step;
  if (interrupted?.ending === null) {
    if (interrupted.session !== null && keepsConversation) await resumeSession(run, interrupted);
    else await closeSession(run, { ending: 'cut-short', said: '' });
  }
  for (;;) {
    const { rollback, step } = run.state;
    if (rollback !== null) {
      await rollBack(run, rollback);
      await run.save({ rollback: null });
    } else if (step?.ending) {
      run.requireNotHalted();
      await judgeSession(run, step);
    } else {
      run.haltIfRequested();
      const job = step ?? (await chooseJob(run));
      if (job) await startSession(run, step ?? (await newStep(run, job)));
    }
  }
}

async function newStep(run: Run, job: Job): Promise<Step> {
  const code = await codeFingerprint(run.project, await readStateFiles(run.project));
  const start = { began: new Date().toISOString(), head: await headOf(run), code };
  return { ...job, ...start, session: null, ending: null, said: '', snapshot: null };
}

async function startSession(run: Run, job: Step): Promise<void> {
  run.haltIfRequested();
  const limit = limitReached(run, job);
  if (limit !== undefined) throw new Halt('stopped', limit);
  const step = { ...job, session: engineOf(run.plan.engine).keepsConversation ? randomUUID() : null };
  await run.save({ step, sessions: run.state.sessions + 1 });
  await driveSession(run, step);
}

/** Restarts the server of `init.sh`, which ended with the last runner. If that fails, the agent will notice. */
async function resumeSession(run: Run, step: Step): Promise<void> {
  if (run.state.base !== null) await setUp(run);
  await driveSession(run, step);
}

async function driveSession(run: Run, step: Step): Promise<void> {
  const holder = { id: run.id, agentName: 'an unattended run', transcript: null, process: identityOf(), isRun: true };
  await recordHold(run.project, holder, undefined, step.feature);
  const session = msg`Session ${run.state.sessions}, ${ROLE_NAMES[step.role]}`;
  await run.showStatus(step.feature ? msg`${session}: feature ${step.feature.id}, ${step.feature.title}` : session);
  const ended = await runSession(run, step).catch(async (error: unknown) => {
    // The session stays open, but the user may merge the branch before resuming it.
    await run.endProcesses();
    await reclaimBranch(run, step.head);
    throw error;
  });
  await closeSession(run, ended);
}

/** After this, only Baton can have written a `Baton-Verified` trailer since the step's head. */
async function closeSession(run: Run, { ending, said }: Pick<Step, 'ending' | 'said'>): Promise<void> {
  const { step } = run.state;
  if (!step) return;
  await run.endProcesses();
  await reclaimBranch(run, step.head);
  await run.save({ step: { ...step, ending, said: run.mask(said).slice(-3000) } });
}

function limitReached({ plan: { limits }, state }: Run, { role }: Job): Text | undefined {
  const { sessions, costUsd, unchanged, fruitless, attempts, feedback } = state;
  if (sessions >= limits.sessions) {
    return msg`It has reached its limit of ${plural(limits.sessions, 'session')}. Run \`baton run resume --max-sessions …\` to continue.`;
  }
  if (limits.costUsd !== null && (costUsd ?? 0) >= limits.costUsd) {
    return msg`It has reached its cost limit of $${limits.costUsd}. Run \`baton run resume --max-cost …\` to continue.`;
  }
  if (unchanged >= MAX_UNCHANGED) return msg`No progress: ${unchanged} sessions in a row changed no code.`;
  if (fruitless >= MAX_FRUITLESS) return msg`No progress: ${fruitless} sessions in a row verified nothing.`;
  if ((attempts[role] ?? 0) >= MAX_ATTEMPTS) {
    const details = splitMultiline(feedback?.text ?? '').slice(0, 4);
    return sentences(msg`No progress: the ${ROLE_NAMES[role]} has failed ${MAX_ATTEMPTS} times.`, ...details);
  }
  return undefined;
}

const POLL_MS = 200;
/** After a pause request, a session has this long to finish. Then it is interrupted between two tool calls. */
const PAUSE_GRACE_MS = 10_000;

/** Halts the run on a stop request, a signal or the time limit. Returns the function that stops watching. */
function watchStopRequests(run: Run, signal: AbortSignal | undefined): () => void {
  const paused = new Halt('paused', msg`Paused by you. Run \`baton run resume\` to continue.`);
  let [stamp, pausingSince] = ['', Infinity];

  async function poll(): Promise<void> {
    const { timeMs } = run.plan.limits;
    if (signal?.aborted) run.halt(paused);
    if (run.elapsedMs > timeMs) {
      const reason = msg`It has reached its time limit of ${describeDuration(timeMs)}. Run \`baton run resume --max-time …\` to continue.`;
      run.halt(new Halt('stopped', reason));
    }
    const isSafe =
      run.state.state.startsWith('waiting') || (Date.now() - pausingSince > PAUSE_GRACE_MS && !run.isInTool);
    if (run.pendingHalt === paused && isSafe) run.halt(paused);
    const now = stampSync([journalFile(run.home)]);
    if (now === stamp) return;
    stamp = now;
    const { wish: request, runner } = (await readJournal(run.home)).latest('wish', run.id)?.data ?? {};
    if (runner !== run.state.runner) return;
    if (request === 'stop') run.halt(new Halt('stopped', STOPPED_BY_USER));
    run.pendingHalt ??= paused;
    pausingSince = Math.min(pausingSince, Date.now());
  }

  const timer = setInterval(() => void poll().catch(() => undefined), POLL_MS);
  return () => clearInterval(timer);
}
