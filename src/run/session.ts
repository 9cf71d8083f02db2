// Runs one session to its end. It watches each turn for silence and the handoff threshold, and retries after errors.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { EngineErrorKind, EngineEvent } from '../adapters/headless';
import { isPastThreshold } from '../adapters/reading';
import { RUN_VARIABLE } from '../agent/agents-shell';
import { handoffSteps } from '../agent/handoff-instructions';
import threshold from '../agent/prompts/threshold.md';
import { describeDuration } from '../base/duration';
import { clipText, editText, english, msg, type Text } from '../base/message';
import { launcherPath } from '../base/stable-cli';
import { clip, oneLine } from '../base/text';
import type { Session } from '../context/session';
import { SessionFinder } from '../context/session-finder';
import { readJournal } from '../journal/journal';
import type { Step } from '../journal/run-records';
import { readStateFiles } from '../notes/state-files';
import { Halt, type Run } from './active-run';
import { engineOf } from './engines/engines';
import { promptFor } from './prompt';

const FIRST_PAUSE_MS = 2000;
const MAX_PAUSE_MS = 15 * 60_000;
const MAX_ERRORS = 3;

export async function runSession(run: Run, step: Step): Promise<Pick<Step, 'ending' | 'said'>> {
  const { name, notifiesAtThreshold, keepsConversation } = engineOf(run.plan.engine);
  let conversation = new Conversation(run, step.session ?? undefined);
  let prompt = await promptFor(run, step);
  let [waits, errors] = [0, 0];
  for (;;) {
    const toolsBefore = conversation.tools;
    const end = await conversation.runTurn(prompt);
    const { id = '', lastMessage: said, isPast } = conversation;
    // The session stays open, for the runner that resumes it.
    if (keepsConversation) run.haltIfRequested();
    if (run.signal.aborted) return { ending: 'cut-short', said };
    if (end) run.log(end.message);
    if (conversation.tools > toolsBefore) [waits, errors] = [0, 0];

    if (end?.cause === 'refused') {
      throw new Halt(
        'stopped',
        msg`${name} was refused: ${end.message} Fix its key, login or quota, then resume the run.`,
      );
    }
    if (end?.cause === 'busy' || end?.cause === 'other') {
      if (end.cause === 'other' && ++errors >= MAX_ERRORS) {
        // The same conversation would only fail again.
        run.halt(new Halt('stopped', msg`${name} has failed ${errors} times in a row: ${end.message}`));
        return { ending: 'cut-short', said };
      }
      const pause = Math.min(Math.max(FIRST_PAUSE_MS * 2 ** waits++, end.retryAfterMs ?? 0), MAX_PAUSE_MS);
      await run.showStatus(msg`Trying again in ${describeDuration(pause)}: ${end.message}`, 'waiting-for-result');
      await sleep(pause, undefined, { signal: run.signal }).catch(() => undefined);
      run.haltIfRequested();
      await run.showStatus(msg`Trying again.`);
      if (conversation.tools === 0 && !keepsConversation) conversation = new Conversation(run);
      prompt =
        conversation.tools === 0 || keepsConversation
          ? await promptFor(run, step)
          : 'Baton: the service was interrupted. Continue where you stopped.';
      continue;
    }
    if (end?.cause === 'silent') return { ending: 'finished', said: english(end.message) };

    const hasHandedOff = (await readJournal(run.project)).latest('handoff', id) !== undefined;
    if (isPast && !notifiesAtThreshold && !conversation.wasAsked && !hasHandedOff && step.role !== 'reviewer') {
      conversation.wasAsked = true;
      prompt = threshold + handoffSteps(run.project, await readStateFiles(run.project), id, 'baton');
      continue;
    }
    return { ending: isPast || end?.cause === 'spent' ? 'cut-short' : 'finished', said };
  }
}

const POLL_MS = 200;
/** Enough tool calls to finish a step, verify it and hand off. */
const TOOLS_PAST_THRESHOLD = 25;
/** A session that jumps far past the threshold still gets enough tool calls to record a decision and hand off. */
const TOOLS_WHEN_FULL = 2;
const DENIALS_KEPT = 20;
/** Smaller changes in context use are not saved, because each save adds an event to the journal. */
const PERCENT_STEP = 3;

/** The state of a session across its turns. */
class Conversation {
  usage: Session | undefined;
  lastMessage = '';
  tools = 0;
  /** The run has asked the session to hand off. */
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

  /** Runs one turn. Returns why it ended, or undefined if the agent ended it. */
  async runTurn(prompt: string): Promise<TurnEnd | undefined> {
    const { run } = this;
    const engine = engineOf(run.plan.engine);
    const turn: TurnState = {
      stop: new AbortController(),
      end: undefined,
      lastEventAt: Date.now(),
      running: new Set(),
      isOver: false,
    };
    const { costUsd } = run.plan.limits;
    const watching = this.watch(turn, engine.notifiesAtThreshold);
    try {
      await engine.runTurn({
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
        onEvent: (event) => this.handleEvent(turn, event),
      });
    } finally {
      turn.isOver = true;
      run.isInTool = false;
      await watching;
    }
    await this.measure();
    for (const what of (this.usage && (await engine.denialsIn?.(this.usage.transcript))) ?? []) {
      this.recordDenial(what);
    }
    return turn.end;
  }

  private handleEvent(turn: TurnState, event: EngineEvent): void {
    const { run } = this;
    turn.lastEventAt = Date.now();
    if ((event.type === 'said' || event.type === 'tool-began') && run.state.state === 'waiting-for-result') {
      run.saveInBackground({ state: 'working', reason: msg`The service is responding again.` });
    }
    switch (event.type) {
      case 'alive':
        break;
      case 'session':
        this.id = event.id;
        run.saveInBackground({ step: run.state.step && { ...run.state.step, session: event.id } });
        break;
      case 'said':
        this.lastMessage = event.text;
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
        this.recordDenial(event.what);
        break;
      case 'cost':
        run.saveInBackground({ costUsd: Math.max(run.state.costUsd ?? 0, this.costBefore + event.usd) });
        break;
      case 'error':
        this.handleError(turn, event);
    }
    run.isInTool = turn.running.size > 0;
  }

  private recordDenial(what: string): void {
    const { run } = this;
    const denial = clip(oneLine(run.mask(what)), 200);
    if (run.state.denials.includes(denial)) return;
    run.log(msg`Denied: ${denial}`);
    run.saveInBackground({ denials: [...run.state.denials, denial].slice(-DENIALS_KEPT) });
  }

  private handleError(turn: TurnState, event: Extract<EngineEvent, { type: 'error' }>): void {
    const { kind, final, retryAfterMs } = event;
    const message = clipText(
      editText(event.message, (plain) => this.run.mask(plain)),
      300,
    );
    // The agent's own retries cannot fix an invalid key.
    if (final || kind === 'refused') endTurn(turn, { cause: kind, message, retryAfterMs }, !final);
    else if (kind === 'busy') {
      const reason = msg`The service is busy, and the agent is trying again: ${message}`;
      this.run.saveInBackground({ state: 'waiting-for-result', reason });
    }
  }

  private async watch(turn: TurnState, notifiesAtThreshold: boolean): Promise<void> {
    const { limits, config } = this.run.plan;
    const hasEnded = (): boolean => turn.isOver;
    while (!hasEnded()) {
      await sleep(POLL_MS);
      await this.measure();
      const isFull = (this.usage?.percent ?? 0) >= Math.max(config.urgentAt, config.handoffAt + 10);
      const isOverdue =
        this.tools - (this.toolsAtThreshold ?? Infinity) > (isFull ? TOOLS_WHEN_FULL : TOOLS_PAST_THRESHOLD);
      const isSafe = turn.running.size === 0;
      if (hasEnded()) return;
      if (Date.now() - turn.lastEventAt > limits.silenceMs) {
        const message = msg`The agent was silent for ${describeDuration(limits.silenceMs)}, and was ended.`;
        endTurn(turn, { cause: 'silent', message });
      } else if (isSafe && isOverdue) {
        endTurn(turn, { cause: 'overdue', message: msg`The agent did not hand off, so Baton has ended its session.` });
      } else if (isSafe && this.isPast && this.usage?.busy && !notifiesAtThreshold && !this.wasAsked) {
        endTurn(turn, { cause: 'threshold', message: msg`Baton has interrupted the agent to ask for a handoff.` });
      }
    }
  }

  private async measure(): Promise<void> {
    const { run } = this;
    if (this.id === undefined) return;
    // An unreadable transcript only makes the context use unknown. The session continues.
    const sessions = await this.finder.sessions(run.plan.config).catch(() => []);
    this.usage = sessions.find(({ id }) => id === this.id);
    const { tokens, window, percent } = this.usage ?? {};
    if (!tokens || !window || percent == null) return;
    if (isPastThreshold(tokens, window, percent, run.plan.config.handoffAt)) this.toolsAtThreshold ??= this.tools;
    if (Math.abs(percent - (run.state.percent ?? -Infinity)) >= PERCENT_STEP) run.saveInBackground({ percent });
  }
}

interface TurnEnd {
  cause: EngineErrorKind | 'silent' | 'overdue' | 'threshold';
  message: Text;
  retryAfterMs?: number;
}

interface TurnState {
  stop: AbortController;
  end: TurnEnd | undefined;
  lastEventAt: number;
  /** The ids of the tools that are running. */
  running: Set<string>;
  isOver: boolean;
}

/** Keeps the first cause, because an interrupted agent may report the interruption as an error. */
function endTurn(turn: TurnState, why: TurnEnd, interrupts = true): void {
  turn.end ??= why;
  if (interrupts) turn.stop.abort();
}
