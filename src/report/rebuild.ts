// What a session spends before its first edit of code: the measure of the handoff that came before it.
import { median } from '../base/numbers';
import type { Agent } from '../context/agent';
import type { Narrator } from '../context/passage';

/** Headings that every brief has, whether a hook, a prompt or a tool brings it. */
const BRIEF_MARKS = ['# Brief: ', '## Checked by Baton'];

export interface Cost {
  /** From the first prompt. Null if the records have no times. */
  ms: number | null;
  /** Every rise of the context, from empty. Null if no reply has stated its use. */
  tokens: number | null;
  toolCalls: number;
}

/** Medians, of the sessions that reached an edit. */
export type UsualCost = Record<keyof Cost, number | null> & { sessions: number };

export function usualCost(costs: readonly Cost[]): UsualCost {
  const of = (name: keyof Cost): number | null => median(costs.flatMap((cost) => cost[name] ?? []));
  return { sessions: costs.length, ms: of('ms'), tokens: of('tokens'), toolCalls: of('toolCalls') };
}

/** Follows a transcript's records up to the first that shows an edit of code. */
export class Rebuild {
  briefed = false;
  end: { time: number | undefined; cost: Cost } | undefined;
  private startedAt: number | undefined;
  private lastTime: number | undefined;
  private calls = 0;
  private readonly unanswered = new Map<string, unknown>();
  private readonly narrate: Narrator | undefined;

  /** `editedAt` is when one of the session's subagents first edited code. */
  constructor(
    private readonly agent: Agent,
    private readonly isCode: (file: string) => boolean,
    private readonly editedAt = Infinity,
  ) {
    this.narrate = agent.narrator?.();
  }

  /** The next record is of this time, and `tokens` have been spent before it. */
  reach(time: number | undefined, tokens: number | null): void {
    if (!this.end && time !== undefined && time >= this.editedAt) this.finish(this.editedAt, tokens, this.calls);
  }

  /** `tokens` have been spent up to and with this record. */
  add(record: unknown, time: number | undefined, tokens: number | null): void {
    if (this.end) return;
    const said = this.narrate?.(record).map(({ kind }) => kind) ?? [];
    if (this.agent.promptOf(record) !== undefined) this.startedAt ??= time;
    // A slash command is no prompt, but sets the agent to work all the same.
    if (said.includes('agent') || said.includes('call')) this.startedAt ??= this.lastTime;
    this.lastTime = time ?? this.lastTime;
    this.calls += said.filter((kind) => kind === 'call').length;
    const events = this.agent.eventsOf(record, this.unanswered);
    // Neither the call that edits counts, nor those that were made together with it and come after it.
    const before = Math.max(0, this.calls - 1 - this.unanswered.size);
    if (events.some((event) => event.kind === 'edit' && this.isCode(event.file))) this.finish(time, tokens, before);
    else this.briefed ||= holdsBrief(JSON.stringify(record));
  }

  private finish(time: number | undefined, tokens: number | null, toolCalls: number): void {
    const ms = time === undefined || this.startedAt === undefined ? null : Math.max(0, time - this.startedAt);
    this.end = { time, cost: { ms, tokens, toolCalls } };
  }
}

function holdsBrief(text: string): boolean {
  return BRIEF_MARKS.every((mark) => text.includes(mark));
}
