// A run inside its runner process: its plan, its state, its log and the request to halt.
import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { DEFAULT_CONFIG } from '../base/config-defaults';
import { clipText, editText, english, msg, type Text } from '../base/message';
import { runningPid } from '../base/process';
import { maskSecrets } from '../base/secrets';
import type { ShellControls } from '../base/shell';
import { localMinute } from '../base/text';
import { openProject, type Project } from '../git/project';
import { appendEvent } from '../journal/journal';
import { logsFolder } from '../journal/logs';
import type { PlanRecord, RunRecord, RunState, Step } from '../journal/run-records';
import { endProcesses, leaderOf } from './processes';

/** Thrown to end the runner, and leave the run in `state`. */
export class Halt extends Error {
  constructor(
    readonly state: Exclude<RunState, 'working' | 'waiting-for-result'>,
    readonly reason: Text,
  ) {
    super(english(reason));
  }
}

export function runLog(project: Project, id: string): string {
  return path.join(logsFolder(project), `run-${id}.log`);
}

/** What a session is for. */
export type Job = Pick<Step, 'role' | 'feature'>;

/** The key under which a job's attempts and feedback are stored. */
export function subjectOf({ feature, role }: Job): string {
  return feature?.key ?? role;
}

export class Run {
  /** Set when the run must halt at the next safe point. */
  pendingHalt: Halt | undefined;
  /** One of the agent's tools is running, so this is not a safe point. */
  isInTool = false;
  /** The heartbeat's pipe. The agent inherits it, so that another sandbox can see if it outlives its runner. */
  pipe: number | undefined;
  private readonly halting = new AbortController();
  readonly signal = this.halting.signal;
  private opened: Project | undefined;
  private saving = Promise.resolve();
  private startedAt: number;
  private idleSince: number | undefined;

  constructor(
    /** The project from which the run was started. */
    readonly home: Project,
    readonly id: string,
    public plan: PlanRecord,
    public state: RunRecord,
    /** The API keys, which only the agent gets. */
    readonly keys: Record<string, string>,
    private readonly onLine?: (line: Text) => void,
  ) {
    this.startedAt = Date.now() - state.elapsedMs;
  }

  /** The project in the run's worktree. It uses the pinned config, not the worktree's config file. */
  get project(): Project {
    if (!this.opened) throw new Error('The worktree is not open yet.');
    return { ...this.opened, config: { ...DEFAULT_CONFIG, ...this.plan.config }, problems: [] };
  }

  get elapsedMs(): number {
    return (this.idleSince ?? Date.now()) - this.startedAt;
  }

  /** Lets the run cancel and track one of the project's commands. */
  get shellControls(): ShellControls {
    return { signal: this.signal, onStart: (pid) => this.track(pid) };
  }

  async open(): Promise<void> {
    this.opened = await openProject(this.plan.root);
  }

  /** Records are appended in the order of the calls. */
  save(changes: Partial<RunRecord>): Promise<void> {
    const state = (this.state = { ...this.state, ...changes, elapsedMs: this.elapsedMs });
    const saved = this.saving.then(async () => {
      await appendEvent(this.home, 'run', state, this.id);
    });
    this.saving = saved.catch(() => undefined);
    return saved;
  }

  /** For changes that are only shown to the user. If the journal cannot be written, the next `save` stops the run. */
  saveInBackground(changes: Partial<RunRecord>): void {
    this.save(changes).catch(() => undefined);
  }

  /** Logs and saves what the run is doing now. */
  showStatus(reason: Text, state: RunState = 'working'): Promise<void> {
    this.log(reason);
    return this.save({ state, reason });
  }

  /** Time spent waiting for the user does not count against the time limit. */
  async waitForUser<T>(reason: Text, wait: () => Promise<T>): Promise<T> {
    const [since, doing] = [(this.idleSince = Date.now()), this.state.reason];
    await this.showStatus(reason, 'waiting-for-user');
    try {
      return await wait();
    } finally {
      this.startedAt += Date.now() - since;
      this.idleSince = undefined;
      await this.save({ state: 'working', reason: doing });
    }
  }

  async pin(changes: Partial<PlanRecord>): Promise<void> {
    this.plan = { ...this.plan, ...changes };
    await appendEvent(this.home, 'plan', this.plan, this.id);
  }

  /** The log file is in English. */
  log(text: Text): void {
    const safe = clipText(
      editText(text, (plain) => this.mask(plain.slice(0, 20_000))),
      1000,
    );
    const line = msg`${localMinute(new Date())}  ${safe}`;
    mkdirSync(logsFolder(this.home), { recursive: true, mode: 0o700 });
    appendFileSync(runLog(this.home, this.id), `${english(line)}\n`, { mode: 0o600 });
    this.onLine?.(line);
  }

  mask(text: string): string {
    return maskSecrets(text, Object.values(this.keys));
  }

  track(pid: number): void {
    this.saveInBackground({ processes: [...this.state.processes, leaderOf(pid)] });
  }

  /** Ends the agent and whatever it, `init.sh` or a test has left running. */
  async endProcesses(): Promise<void> {
    await endProcesses(this.id, this.state.processes);
    this.state.processes = this.state.processes.filter((identity) => runningPid(identity));
  }

  halt(reason: Halt): void {
    this.pendingHalt = reason;
    this.halting.abort();
  }

  /** Call this at a safe point. */
  haltIfRequested(): void {
    if (this.pendingHalt) throw this.pendingHalt;
  }

  /** Call this after a command, because the result of a cancelled command is meaningless. */
  requireNotHalted(): void {
    if (this.signal.aborted) this.haltIfRequested();
  }
}
