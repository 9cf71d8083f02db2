// A session's turns, each watched: for silence, for the threshold, and for what it reports.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RUN_VARIABLE } from '../agent/in-run';
import { describeDuration } from '../base/duration';
import { launcherPath } from '../base/stable-cli';
import { clip, oneLine } from '../base/text';
import { isPast } from '../context/reading';
import type { Session } from '../context/session';
import { SessionFinder } from '../context/session-finder';
import type { EngineEvent, Trouble } from './engines/engine';
import { ENGINES } from './engines/engines';
import type { Run } from './run';

const LOOK_MS = 200;
/** Enough to finish a step, verify it and hand off. */
const TOOLS_PAST_THRESHOLD = 25;
/** Even a session that jumps far past the threshold gets this many, to decide and to hand off. */
const LEAST_TOOLS = 2;
const DENIALS_KEPT = 20;
/** Each change that is shown is an event in the journal. */
const PERCENT_STEP = 3;

/** A session over all of its turns. */
export class Conversation {
  metered: Session | undefined;
  said = '';
  tools = 0;
  /** It has been asked to hand off, by a hook or by the run. */
  wasAsked = false;
  private toolsAtThreshold: number | undefined;
  private readonly costBefore: number;
  private readonly finder: SessionFinder;

  constructor(
    private readonly run: Run,
    public id?: string,
  ) {
    this.costBefore = run.state.costUsd ?? 0;
    this.finder = new SessionFinder(run.project.root);
  }

  get isPast(): boolean {
    return this.toolsAtThreshold !== undefined;
  }

  /** Why the turn ended, if the agent did not end it. */
  async play(prompt: string): Promise<TurnEnd | undefined> {
    const { run } = this;
    const engine = ENGINES[run.plan.engine];
    const turn: TurnState = {
      stop: new AbortController(),
      end: undefined,
      heardAt: Date.now(),
      running: new Set(),
      isOver: false,
    };
    const { costUsd } = run.plan.limits;
    const watching = this.watch(turn, engine.tellsOfThreshold);
    try {
      await engine.play({
        run,
        prompt,
        resume: this.id,
        budget: costUsd === null ? null : Math.max(0.01, costUsd - this.costBefore),
        env: {
          ...process.env,
          [RUN_VARIABLE]: run.id,
          PATH: [process.env.PATH, path.dirname(launcherPath())].join(path.delimiter),
        },
        signal: AbortSignal.any([run.signal, turn.stop.signal]),
        onEvent: (event) => this.hear(turn, event),
      });
    } finally {
      turn.isOver = true;
      run.isInTool = false;
      await watching;
    }
    await this.measure();
    for (const what of (this.metered && (await engine.denialsIn?.(this.metered.transcript))) ?? []) {
      this.showDenial(what);
    }
    return turn.end;
  }

  private hear(turn: TurnState, event: EngineEvent): void {
    const { run } = this;
    turn.heardAt = Date.now();
    if ((event.type === 'said' || event.type === 'tool-began') && run.state.state === 'waiting-for-result') {
      run.note({ state: 'working', reason: 'The service answers again.' });
    }
    switch (event.type) {
      case 'alive':
        break;
      case 'session':
        this.id = event.id;
        run.note({ step: run.state.step && { ...run.state.step, session: event.id } });
        break;
      case 'said':
        this.said = event.text;
        run.log(`agent: ${event.text}`);
        break;
      case 'tool-began':
        this.tools++;
        turn.running.add(event.id);
        run.log(`agent: ${event.what}`);
        break;
      case 'tool-ended':
        turn.running.delete(event.id);
        break;
      case 'denied':
        this.showDenial(event.what);
        break;
      case 'cost':
        run.note({ costUsd: Math.max(run.state.costUsd ?? 0, this.costBefore + event.usd) });
        break;
      case 'trouble':
        this.meetTrouble(turn, event);
    }
    run.isInTool = turn.running.size > 0;
  }

  private showDenial(what: string): void {
    const { run } = this;
    const denial = clip(oneLine(run.masked(what)), 200);
    if (run.state.denials.includes(denial)) return;
    run.log(`Denied: ${denial}`);
    run.note({ denials: [...run.state.denials, denial].slice(-DENIALS_KEPT) });
  }

  private meetTrouble(turn: TurnState, event: Extract<EngineEvent, { type: 'trouble' }>): void {
    const { kind, final, retryAfterMs } = event;
    const message = clip(oneLine(this.run.masked(event.message)), 300);
    // A bad key is not worth the agent's own retries.
    if (final || kind === 'refused') end(turn, { cause: kind, message, retryAfterMs }, !final);
    else if (kind === 'busy') {
      this.run.note({
        state: 'waiting-for-result',
        reason: `The service is busy, and the agent is trying again: ${message}`,
      });
    }
  }

  private async watch(turn: TurnState, tellsOfThreshold: boolean): Promise<void> {
    const { limits, config } = this.run.plan;
    const hasEnded = (): boolean => turn.isOver;
    while (!hasEnded()) {
      await sleep(LOOK_MS);
      await this.measure();
      const isFull = (this.metered?.percent ?? 0) >= Math.max(config.urgentAt, config.handoffAt + 10);
      const isOverdue =
        this.tools - (this.toolsAtThreshold ?? Infinity) > (isFull ? LEAST_TOOLS : TOOLS_PAST_THRESHOLD);
      const isSafe = turn.running.size === 0;
      if (hasEnded()) return;
      if (Date.now() - turn.heardAt > limits.silenceMs) {
        end(turn, {
          cause: 'silent',
          message: `The agent was silent for ${describeDuration(limits.silenceMs)}, and was ended.`,
        });
      } else if (isSafe && isOverdue) {
        end(turn, { cause: 'overdue', message: 'The agent did not hand off, so Baton has ended its session.' });
      } else if (isSafe && this.isPast && this.metered?.busy && !tellsOfThreshold && !this.wasAsked) {
        end(turn, { cause: 'threshold', message: 'The agent is interrupted, to be asked for a handoff.' });
      }
    }
  }

  private async measure(): Promise<void> {
    const { run } = this;
    if (this.id === undefined) return;
    // A transcript that cannot be read leaves the context unknown, which is no reason to end a session.
    const sessions = await this.finder.sessions(run.plan.config).catch(() => []);
    this.metered = sessions.find(({ id }) => id === this.id);
    const { tokens, window, percent } = this.metered ?? {};
    if (!tokens || !window || percent == null) return;
    if (isPast(tokens, window, percent, run.plan.config.handoffAt)) this.toolsAtThreshold ??= this.tools;
    if (Math.abs(percent - (run.state.percent ?? -Infinity)) >= PERCENT_STEP) run.note({ percent });
  }
}

export interface TurnEnd {
  cause: Trouble | 'silent' | 'overdue' | 'threshold';
  message: string;
  retryAfterMs?: number;
}

interface TurnState {
  stop: AbortController;
  end: TurnEnd | undefined;
  heardAt: number;
  /** The ids of the tools that are running. */
  running: Set<string>;
  isOver: boolean;
}

/** The first cause counts: an agent that is interrupted may report that as an error. */
function end(turn: TurnState, why: TurnEnd, interrupts = true): void {
  turn.end ??= why;
  if (interrupts) turn.stop.abort();
}
