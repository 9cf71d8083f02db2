// The state of a session's context, updated record by record.
import type { Text } from '../base/message';

export const KEPT_TURNS = 12;

export interface ReportedWindow {
  size: number;
  /** The tokens in use at that time. */
  tokens: number;
  model: string | null;
  time?: number;
  isAssumed?: boolean;
  compactsAt?: number;
}

type Time = number | string | undefined;

export interface AutoCompaction {
  tokens: number;
  model: string | null;
  /** Zero if it is unknown. */
  time: number;
  /** What the agent's reader compares with the settings that follow. */
  settings?: string | undefined;
}

export interface Reading {
  /** The tokens in context after the last reply. Null if unknown. */
  tokens: number | null;
  /** Why the tokens are unknown, if the reason is not just that there has been no reply. */
  unknownBecause: Text | null;
  estimated: boolean;
  model: string | null;
  /** The window size that the transcript reports. */
  reported: ReportedWindow | null;
  /** Tokens after each of the latest replies since the last compaction. */
  turns: number[];
  /** The id of the last compaction in the records read. */
  compaction: string | null;
  /** How full the context was when the agent last compacted it without being asked to. */
  autoCompaction: AutoCompaction | null;
  /** A later one whose cause is not known yet. */
  pendingCompaction: AutoCompaction | null;
  /** The agent is in mid-turn: from a prompt to its last reply. */
  busy: boolean;
  title: string | null;
  /** When the session last did something, if its file is also written at other times. 0 if it never has. */
  activeAt?: number | undefined;
}

export function emptyReading(): Reading {
  return {
    tokens: null,
    unknownBecause: null,
    estimated: false,
    model: null,
    reported: null,
    turns: [],
    compaction: null,
    autoCompaction: null,
    pendingCompaction: null,
    busy: false,
    title: null,
  };
}

export function recordReply(reading: Reading, tokens: number): void {
  reading.tokens = tokens;
  reading.unknownBecause = null;
  reading.estimated = false;
  // One reply is written as several records, each with the same count.
  if (reading.turns.at(-1) !== tokens) reading.turns = [...reading.turns.slice(1 - KEPT_TURNS), tokens];
}

export function recordCompaction(reading: Reading, id: string, estimate: number | null): void {
  reading.tokens = estimate;
  reading.estimated = true;
  reading.turns = [];
  reading.compaction = id;
}

/** Call it before `recordCompaction`. `tokens` must include all that the context held, such as the last tool result. */
export function recordAutoCompaction(reading: Reading, tokens: number | null | undefined, time: Time): void {
  recordPendingCompaction(reading, tokens, time);
  settleCompaction(reading, true);
}

/** The same, where only a later record shows the cause. */
export function recordPendingCompaction(
  reading: Reading,
  tokens: number | null | undefined,
  time: Time,
  settings?: string,
): void {
  reading.pendingCompaction = tokens
    ? { tokens, model: reading.model, time: new Date(time ?? NaN).getTime() || 0, ...(settings && { settings }) }
    : null;
}

/** Decides whether the pending compaction shows where the window ends. */
export function settleCompaction(reading: Reading, counts: boolean): void {
  if (counts) reading.autoCompaction = reading.pendingCompaction ?? reading.autoCompaction;
  reading.pendingCompaction = null;
}

/** The average growth per reply. Null until there are enough replies. */
export function tokensPerTurn({ turns }: Reading): number | null {
  const growth = (turns.at(-1) ?? 0) - (turns[0] ?? 0);
  return turns.length >= 2 && growth > 0 ? Math.ceil(growth / (turns.length - 1)) : null;
}

export function plainPercent(tokens: number, window: number): number {
  return Math.round((100 * tokens) / window);
}

/** For a window that a session may pass before it compacts. */
export function cappedPercent(tokens: number, window: number): number {
  return Math.min(100, plainPercent(tokens, window));
}

/** An agent's meter rounds up to the threshold a little early, so the exact ratio must reach it too. */
export function isPastThreshold(tokens: number, window: number, shown: number, handoffAt: number): boolean {
  return shown >= handoffAt && 100 * tokens >= handoffAt * window;
}
