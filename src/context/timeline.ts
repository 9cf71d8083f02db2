// When a session was at work, by the times of its records.
import { stringAt } from '../base/json';
import type { Agent } from './agent';
import { emptyReading } from './reading';

/** A turn that is silent for longer was cut off, and what follows is a resumed session. */
const LONGEST_STEP_MS = 2 * 3_600_000;

/** From a prompt to the agent's last reply to it, in milliseconds. */
export interface Turn {
  from: number;
  to: number;
  /** Without a tool call, a turn has changed nothing. */
  hasCalls: boolean;
}

export class Timeline {
  readonly turns: Turn[] = [];
  private readonly reading = emptyReading();

  constructor(private readonly agent: Agent) {}

  add(record: unknown, isCall: boolean): void {
    const { agent, reading } = this;
    const wasBusy = reading.busy;
    agent.meter(reading, record);
    reading.busy ||= agent.promptOf(record) !== undefined;
    const time = timeOf(record);
    const last = this.turns.at(-1);
    if (time === undefined) return;
    if (wasBusy && last && time - last.to < LONGEST_STEP_MS) {
      last.to = Math.max(last.to, time);
      last.hasCalls ||= isCall;
    } else if (reading.busy) this.turns.push({ from: time, to: time, hasCalls: isCall });
  }

  /** A turn that has not ended lasts until the file was last written. */
  close(lastActive: number): Turn[] {
    const last = this.turns.at(-1);
    if (last && this.reading.busy && lastActive - last.to < LONGEST_STEP_MS) last.to = Math.max(last.to, lastActive);
    return this.turns;
  }
}

export function timeOf(record: unknown): number | undefined {
  return Date.parse(stringAt(record, 'timestamp') ?? stringAt(record, 'startTime') ?? '') || undefined;
}
