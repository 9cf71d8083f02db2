// The process that advances a run. Each step is in the journal before it begins, so another can take over after a kill.
import { randomUUID } from 'node:crypto';
import { BatonError, messageOf } from '../base/errors';
import { withLock } from '../base/lock';
import { identityOf } from '../base/process';
import { markedEnvironment } from '../base/process-tree';
import { withdrawKeys } from '../base/secrets';
import { plural } from '../base/text';
import { codeFingerprint } from '../evidence/code';
import type { Project } from '../git/project';
import { readJournal, runLockOf } from '../journal/journal';
import type { Limits, Step } from '../journal/run-records';
import { readStateFiles } from '../notes/state-files';
import { latestRun, type RunView } from '../work/run';
import { chooseJob } from './choose';
import { rollBack } from './commits';
import { ENGINES } from './engines/engines';
import { setUp } from './health';
import { judge } from './judge';
import { markOf, requireNoAgentLeft, withAgentSign } from './processes';
import { Halt, Run, type Job } from './run';
import { playSession } from './session';
import { MOST_ATTEMPTS } from './setbacks';
import { watchWishes } from './wishes';
import { headOf, openWorktree, reclaimBranch } from './worktree';

/** More than two features' attempts. */
const MOST_UNCHANGED = 7;
const MOST_FRUITLESS = 15;

export interface RunnerOptions {
  /** These replace the run's. */
  limits?: Partial<Limits>;
  /** Pauses it at once. */
  signal?: AbortSignal;
  onLine?: (line: string) => void;
}

export async function requireRun(project: Project): Promise<RunView> {
  const run = latestRun(await readJournal(project));
  if (run) return run;
  throw new BatonError('failed', 'No run has been started here. `baton run start` starts one.');
}

/** Only one process can be in here for a project's run. */
export function asRunner<T>(home: Project, work: () => Promise<T>): Promise<T> {
  let hasEntered = false;
  const enter = (): Promise<T> => {
    hasEntered = true;
    return work();
  };
  return withLock(runLockOf(home), enter, 0).catch((error: unknown) => {
    throw !hasEntered && error instanceof BatonError ? runIsTaken() : error;
  });
}

export function runIsTaken(): BatonError {
  return new BatonError('blocked', 'Another process is advancing this run. `baton run status` shows it.');
}

/** Advances the run until it halts. From here on this process starts nothing with an API key but the agent. */
export function advance(home: Project, { limits, signal, onLine }: RunnerOptions): Promise<void> {
  return asRunner(home, async () => {
    const view = await requireRun(home);
    if (view.state === 'done') return;
    const run = new Run(home, view.id, view.plan, view.record, withdrawKeys(), onLine);
    Object.assign(process.env, markedEnvironment(markOf(run.id)));
    delete process.env.ELECTRON_RUN_AS_NODE;
    // Whoever resumes a run that has given up wants it to try again.
    const fresh = view.state === 'stopped' && {
      unchanged: 0,
      fruitless: 0,
      attempts: { ...view.attempts, initializer: 0, repairer: 0 },
    };
    await run.save({ runner: identityOf(), state: 'working', reason: 'Starting.', merged: false, ...fresh });
    if (limits && Object.keys(limits).length > 0) await run.pin({ limits: { ...run.plan.limits, ...limits } });
    const stopWatching = watchWishes(run, signal);
    const halt = await loop(run).catch((error: unknown) =>
      error instanceof Halt ? error : (run.wanted ?? new Halt('stopped', `Baton could not go on: ${messageOf(error)}`)),
    );
    stopWatching();
    await run.endProcesses();
    run.log(halt.message);
    await run.save({ state: halt.state, reason: halt.message, runner: null, percent: null });
  });
}

async function loop(run: Run): Promise<never> {
  await run.endProcesses();
  await requireNoAgentLeft(run.home, run.id);
  return withAgentSign(run.home, run.id, (pipe) => {
    run.pipe = pipe;
    return playSessions(run);
  });
}

async function playSessions(run: Run): Promise<never> {
  await openWorktree(run);
  const { step: interrupted } = run.state;
  if (interrupted?.ending === null) {
    if (interrupted.session !== null && ENGINES[run.plan.engine].keepsConversation) await goOn(run, interrupted);
    else await closeSession(run, { ending: 'cut-short', said: '' });
  }
  for (;;) {
    const { rollback, step } = run.state;
    if (rollback !== null) {
      await rollBack(run, rollback);
      await run.save({ rollback: null });
    } else if (step?.ending) {
      run.requireNotHalted();
      await judge(run, step);
    } else {
      run.haltIfWanted();
      const job = step ?? (await chooseJob(run));
      if (job) await runSession(run, step ?? (await begin(run, job)));
    }
  }
}

async function begin(run: Run, job: Job): Promise<Step> {
  const code = await codeFingerprint(run.project, await readStateFiles(run.project));
  return {
    ...job,
    began: new Date().toISOString(),
    head: await headOf(run),
    code,
    session: null,
    ending: null,
    said: '',
    snapshot: null,
  };
}

async function runSession(run: Run, job: Step): Promise<void> {
  run.haltIfWanted();
  const limit = limitReached(run, job);
  if (limit !== undefined) throw new Halt('stopped', limit);
  const step = { ...job, session: ENGINES[run.plan.engine].keepsConversation ? randomUUID() : null };
  await run.save({ step, sessions: run.state.sessions + 1 });
  await play(run, step);
}

/** The server of `init.sh` has gone with the last runner. If it fails now, the agent will find that out. */
async function goOn(run: Run, step: Step): Promise<void> {
  if (run.state.base !== null) await setUp(run);
  await play(run, step);
}

async function play(run: Run, step: Step): Promise<void> {
  await run.show(
    `Session ${run.state.sessions}, ${step.role}${step.feature ? `: feature ${step.feature.id}, ${step.feature.title}` : ''}`,
  );
  const ended = await playSession(run, step).catch(async (error: unknown) => {
    // The session stays open, but its branch may be merged as it is.
    await run.endProcesses();
    await reclaimBranch(run, step.head);
    throw error;
  });
  await closeSession(run, ended);
}

/** From here on, a `Baton-Verified` trailer after the step's head can only be Baton's own. */
async function closeSession(run: Run, { ending, said }: Pick<Step, 'ending' | 'said'>): Promise<void> {
  const { step } = run.state;
  if (!step) return;
  await run.endProcesses();
  await reclaimBranch(run, step.head);
  await run.save({ step: { ...step, ending, said: run.masked(said).slice(-3000) } });
}

function limitReached({ plan: { limits }, state }: Run, { role }: Job): string | undefined {
  const raise = (flag: string): string => `\`baton run resume --${flag} …\` goes on.`;
  if (state.sessions >= limits.sessions) {
    return `It has reached its limit of ${plural(limits.sessions, 'session')}. ${raise('max-sessions')}`;
  }
  if ((state.costUsd ?? 0) >= (limits.costUsd ?? Infinity)) {
    return `It has reached its cost limit of $${limits.costUsd ?? 0}. ${raise('max-cost')}`;
  }
  if (state.unchanged >= MOST_UNCHANGED) return `No progress: ${state.unchanged} sessions in a row changed no code.`;
  if (state.fruitless >= MOST_FRUITLESS) return `No progress: ${state.fruitless} sessions in a row verified nothing.`;
  if ((state.attempts[role] ?? 0) >= MOST_ATTEMPTS) {
    return `No progress: the ${role} has failed ${MOST_ATTEMPTS} times. ${state.feedback?.text.split('\n').slice(0, 4).join(' ') ?? ''}`;
  }
  return undefined;
}
