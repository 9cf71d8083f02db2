// A run as its runner holds it: its plan, its state, and the reasons to halt.
import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { DEFAULT_CONFIG } from '../base/config';
import { runningPid } from '../base/process';
import { maskSecrets } from '../base/secrets';
import type { Watching } from '../base/shell';
import { clip, localMinute, oneLine } from '../base/text';
import { openProject, type Project } from '../git/project';
import { appendEvent } from '../journal/journal';
import { logsFolder } from '../journal/logs';
import type { PlanRecord, RunRecord, RunState, Step } from '../journal/run-records';
import { endProcesses, leaderOf } from './processes';

/** Thrown to leave the run in a state that no runner advances. */
export class Halt extends Error {
  constructor(
    readonly state: Exclude<RunState, 'working' | 'waiting-for-result'>,
    reason: string,
  ) {
    super(reason);
  }
}

export function runLog(project: Project, id: string): string {
  return path.join(logsFolder(project), `run-${id}.log`);
}

/** What a session is for. */
export type Job = Pick<Step, 'role' | 'feature'>;

/** What attempts and feedback are counted under. */
export function subjectOf({ feature, role }: Job): string {
  return feature?.key ?? role;
}

export class Run {
  /** Set when the run is to halt at the next safe point. */
  wanted: Halt | undefined;
  /** A tool of the agent's is running, which makes this no safe point. */
  isInTool = false;
  /** For the agent to inherit, so that another sandbox can see it outlive its runner. */
  pipe: number | undefined;
  private readonly halting = new AbortController();
  readonly signal = this.halting.signal;
  private opened: Project | undefined;
  private saving = Promise.resolve();
  private startedAt: number;
  private idleSince: number | undefined;

  constructor(
    /** The project from which it was started. */
    readonly home: Project,
    readonly id: string,
    public plan: PlanRecord,
    public state: RunRecord,
    /** The API keys, which only the agent gets. */
    readonly keys: Record<string, string>,
    private readonly onLine?: (line: string) => void,
  ) {
    this.startedAt = Date.now() - state.elapsedMs;
  }

  /** The project in the run's worktree, under the pinned config whatever its file says. */
  get project(): Project {
    if (!this.opened) throw new Error('The worktree is not open yet.');
    return { ...this.opened, config: { ...DEFAULT_CONFIG, ...this.plan.config }, problems: [] };
  }

  get elapsedMs(): number {
    return (this.idleSince ?? Date.now()) - this.startedAt;
  }

  /** For a command of the project's. */
  get watching(): Watching {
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

  /** For what only informs. If the journal cannot be written, the next `save` stops the run. */
  note(changes: Partial<RunRecord>): void {
    this.save(changes).catch(() => undefined);
  }

  /** Says what the run is doing now. */
  show(reason: string, state: RunState = 'working'): Promise<void> {
    this.log(reason);
    return this.save({ state, reason });
  }

  /** Time spent waiting for the user is no work, and does not count against the limit. */
  async waitForUser<T>(reason: string, wait: () => Promise<T>): Promise<T> {
    const [since, doing] = [(this.idleSince = Date.now()), this.state.reason];
    await this.show(reason, 'waiting-for-user');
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

  log(text: string): void {
    const line = `${localMinute(new Date())}  ${clip(oneLine(this.masked(text.slice(0, 20_000))), 1000)}`;
    mkdirSync(logsFolder(this.home), { recursive: true, mode: 0o700 });
    appendFileSync(runLog(this.home, this.id), `${line}\n`, { mode: 0o600 });
    this.onLine?.(line);
  }

  masked(text: string): string {
    return maskSecrets(text, Object.values(this.keys));
  }

  track(pid: number): void {
    this.note({ processes: [...this.state.processes, leaderOf(pid)] });
  }

  /** Ends the agent and whatever it, `init.sh` or a test has left running. */
  async endProcesses(): Promise<void> {
    await endProcesses(this.id, this.state.processes);
    this.state.processes = this.state.processes.filter((identity) => runningPid(identity));
  }

  halt(reason: Halt): void {
    this.wanted = reason;
    this.halting.abort();
  }

  /** A safe point. */
  haltIfWanted(): void {
    if (this.wanted) throw this.wanted;
  }

  /** After a command, whose result counts for nothing if it was cancelled. */
  requireNotHalted(): void {
    if (this.signal.aborted) this.haltIfWanted();
  }
}
