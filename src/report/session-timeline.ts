// Reads a session's whole transcript: how its context grew, and what it spent before its first edit of code.
import { median } from '../base/aggregate';
import { ifExists } from '../base/errors';
import { stringAt } from '../base/json';
import type { Agent } from '../context/agent';
import { AGENTS } from '../context/agents';
import type { PassageReader } from '../context/events';
import { emptyReading, type Reading } from '../context/reading';
import { windowOf, type MeterOptions, type Session } from '../context/session';
import { visitRecords, withFile } from '../context/transcript-files';

export interface ContextPoint extends Pick<Session, 'window' | 'windowSource'> {
  time: string;
  tokens: number;
  /** Of the session's window at that time. Null if the window is unknown. */
  percent: number | null;
}

/** Consecutive replies with the same window: there is no compaction or change of model between them. */
interface WindowSpan {
  replies: Pick<ContextPoint, 'time' | 'tokens'>[];
  /** The reading after the last reply. */
  reading: Reading;
}

export interface SessionTimeline {
  /** The time of its first record. Null if the records have no times. */
  started: string | null;
  /** The context after each reply. */
  context: ContextPoint[];
  compactions: string[];
  /** Whether the session saw a brief before its first edit of code. Null if that cannot be measured. */
  briefed: boolean | null;
  /** Null if the transcript shows no edit of code. */
  rebuild: RebuildCost | null;
}

export async function readSessionTimeline(
  session: Session,
  isCode: (file: string) => boolean,
  options: MeterOptions,
): Promise<SessionTimeline> {
  const { transcript } = session;
  const agent = AGENTS[session.agent];
  const rebuild = new RebuildTracker(agent, isCode, await firstEditBySubagent(session, isCode));
  const [spans, compactions]: [WindowSpan[], string[]] = [[], []];
  let started: string | null = null;
  const reading = emptyReading();
  let [held, spent] = [0, 0];
  await visitAll(transcript, (record, time) => {
    rebuild.reach(time, spent || null);
    const before = reading.compaction;
    agent.meter(reading, record);
    const when = time === undefined ? undefined : new Date(time).toISOString();
    started ??= when ?? null;
    if (reading.compaction !== before) {
      if (when && held > 0) compactions.push(when);
      held = 0;
    }
    const { tokens, estimated } = reading;
    if (tokens !== null && !estimated && tokens !== held) {
      spent += Math.max(0, tokens - held);
      held = tokens;
      if (when) addReply(spans, { time: when, tokens }, reading);
    }
    rebuild.add(record, time, spent || null);
  });
  rebuild.reach(Date.now(), spent || null);
  const context: ContextPoint[] = [];
  for (const { replies, reading: then } of spans) {
    // A window that Claude Code reports later applies to all replies of the same model.
    const reported = then.reported ?? (reading.reported?.model ? reading.reported : null);
    const whole = { ...then, reported, turns: replies.map(({ tokens }) => tokens) };
    const name = session.agent === 'reported' ? session.agentName : undefined;
    const { window } = await windowOf(agent, { name, cwd: session.cwd }, whole, options);
    for (const reply of replies) {
      const percent = window ? agent.percent(reply.tokens, window.size) : null;
      context.push({ ...reply, percent, window: window?.size ?? null, windowSource: window?.source ?? null });
    }
  }
  const briefed = agent.passageReader ? rebuild.briefed : null;
  return { started, context, compactions, briefed, rebuild: rebuild.end?.cost ?? null };
}

function addReply(spans: WindowSpan[], reply: WindowSpan['replies'][number], reading: Reading): void {
  const last = spans.at(-1);
  const { model, compaction, reported } = last?.reading ?? reading;
  const isRestated = reported !== null && reported.size !== reading.reported?.size;
  if (last && model === reading.model && compaction === reading.compaction && !isRestated) {
    last.replies.push(reply);
    last.reading = { ...reading };
  } else spans.push({ replies: [reply], reading: { ...reading } });
}

async function firstEditBySubagent(session: Session, isCode: (file: string) => boolean): Promise<number> {
  const agent = AGENTS[session.agent];
  let first = Infinity;
  for (const file of await agent.listSubagents(session.transcript)) {
    const rebuild = new RebuildTracker(agent, isCode);
    await visitAll(file, (record, time) => {
      rebuild.add(record, time, null);
      return rebuild.end !== undefined;
    });
    first = Math.min(first, rebuild.end?.time ?? Infinity);
  }
  return first;
}

async function visitAll(file: string, visit: (record: unknown, time: number | undefined) => unknown): Promise<void> {
  const dated = (record: unknown): unknown =>
    visit(record, Date.parse(stringAt(record, 'timestamp') ?? '') || undefined);
  await ifExists(withFile(file, async (handle) => visitRecords(handle, 0, (await handle.stat()).size, dated)));
}

/** Headings that every brief has, whether a hook, a prompt or a tool brings it. */
const BRIEF_MARKS = ['# Brief: ', '## Checked by Baton'];

export interface RebuildCost {
  /** From the first prompt. Null if the records have no times. */
  ms: number | null;
  /** The sum of all increases of the context, starting from empty. Null if no reply has reported its usage. */
  tokens: number | null;
  toolCalls: number;
}

/** Medians, of the sessions that reached an edit. */
export type MedianCost = Record<keyof RebuildCost, number | null> & { sessions: number };

export function medianCost(costs: readonly RebuildCost[]): MedianCost {
  const of = (name: keyof RebuildCost): number | null => median(costs.flatMap((cost) => cost[name] ?? []));
  return { sessions: costs.length, ms: of('ms'), tokens: of('tokens'), toolCalls: of('toolCalls') };
}

/** Follows a transcript's records up to the first that shows an edit of code. */
class RebuildTracker {
  briefed = false;
  end: { time: number | undefined; cost: RebuildCost } | undefined;
  private startedAt: number | undefined;
  private lastTime: number | undefined;
  private calls = 0;
  private readonly unanswered = new Map<string, unknown>();
  private readonly narrate: PassageReader | undefined;

  /** `editedAt` is when one of the session's subagents first edited code. */
  constructor(
    private readonly agent: Agent,
    private readonly isCode: (file: string) => boolean,
    private readonly editedAt = Infinity,
  ) {
    this.narrate = agent.passageReader?.();
  }

  /** Call before each record, with its time and the tokens spent so far. Stops at a subagent's earlier edit. */
  reach(time: number | undefined, tokens: number | null): void {
    if (!this.end && time !== undefined && time >= this.editedAt) this.finish(this.editedAt, tokens, this.calls);
  }

  /** `tokens` is the total spent, including this record. */
  add(record: unknown, time: number | undefined, tokens: number | null): void {
    if (this.end) return;
    const said = this.narrate?.(record).map(({ kind }) => kind) ?? [];
    if (this.agent.promptOf(record) !== undefined) this.startedAt ??= time;
    // A slash command is not a prompt, but it also starts the agent's work.
    if (said.includes('agent') || said.includes('call')) this.startedAt ??= this.lastTime;
    this.lastTime = time ?? this.lastTime;
    this.calls += said.filter((kind) => kind === 'call').length;
    const events = this.agent.eventsOf(record, this.unanswered);
    // Excludes the call that edits, and the later calls of the same reply.
    const before = Math.max(0, this.calls - 1 - this.unanswered.size);
    if (events.some((event) => event.kind === 'edit' && this.isCode(event.file))) this.finish(time, tokens, before);
    else this.briefed ||= containsBrief(JSON.stringify(record));
  }

  private finish(time: number | undefined, tokens: number | null, toolCalls: number): void {
    const ms = time === undefined || this.startedAt === undefined ? null : Math.max(0, time - this.startedAt);
    this.end = { time, cost: { ms, tokens, toolCalls } };
  }
}

function containsBrief(text: string): boolean {
  return BRIEF_MARKS.every((mark) => text.includes(mark));
}
