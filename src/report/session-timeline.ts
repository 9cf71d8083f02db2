// Reads a session's whole transcript: how its context grew, and what it spent before its first edit of code.
import type { Reading } from '../adapters/reading';
import { agentById } from '../adapters/registry';
import type { Step, WindowSize } from '../adapters/sessions';
import { median } from '../base/aggregate';
import { harnessName, type Session } from '../context/session';
import { windowOf, type MeterOptions } from '../context/window';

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
  const agent = agentById(session.agent);
  const rebuild = new RebuildTracker(isCode, await firstEditBySubagent(session, isCode));
  const [spans, compactions]: [WindowSpan[], string[]] = [[], []];
  let started: string | null = null;
  let latest: Pick<Reading, 'compaction' | 'reported'> = { compaction: null, reported: null };
  let [held, spent] = [0, 0];
  await visitAll(session, session.transcript, (step) => {
    const { time, reading } = step;
    rebuild.reach(time, spent || null);
    const before = latest.compaction;
    latest = { compaction: reading.compaction, reported: reading.reported };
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
    rebuild.add(step, spent || null);
  });
  rebuild.reach(Date.now(), spent || null);
  const context: ContextPoint[] = [];
  for (const { replies, reading: then } of spans) {
    // A window that the agent reports later applies to all replies of the same model.
    const reported = then.reported ?? (latest.reported?.model ? latest.reported : null);
    const whole = { ...then, reported, turns: replies.map(({ tokens }) => tokens) };
    const place = { name: harnessName(session), cwd: session.cwd };
    const { window } = await windowOf(agent, place, whole, options, () => Promise.resolve(learned(session, then)));
    for (const reply of replies) {
      const percent = window ? agent.sessions.percent(reply.tokens, window.size) : null;
      context.push({ ...reply, percent, window: window?.size ?? null, windowSource: window?.source ?? null });
    }
  }
  const briefed = agent.sessions.transcript.hasConversation ? rebuild.briefed : null;
  return { started, context, compactions, briefed, rebuild: rebuild.end?.cost ?? null };
}

/** What a compaction showed applies to the earlier replies of the same model too. */
function learned({ window, windowSource, windowDetail, model }: Session, then: Reading): WindowSize | undefined {
  if (window === null || windowSource !== 'observed' || model !== then.model) return undefined;
  return { size: window, source: windowSource, detail: windowDetail, isSoft: true };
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
  let first = Infinity;
  for (const file of (await agentById(session.agent).sessions.listSubagents?.(session.transcript)) ?? []) {
    const rebuild = new RebuildTracker(isCode);
    await visitAll(session, file, (step) => rebuild.add(step, null));
    first = Math.min(first, rebuild.end?.time ?? Infinity);
  }
  return first;
}

/** Includes the turns that were rewound, since they were paid for. */
async function visitAll({ agent }: Session, file: string, visit: (step: Step) => void): Promise<void> {
  const pick = (step: Step): [] => {
    visit(step);
    return [];
  };
  await agentById(agent).sessions.transcript.read(file, pick, { isOwnOnly: true });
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

/** Follows a transcript's steps up to the first that shows an edit of code. */
class RebuildTracker {
  briefed = false;
  end: { time: number | undefined; cost: RebuildCost } | undefined;
  private startedAt: number | undefined;
  private lastTime: number | undefined;
  private calls = 0;

  /** `editedAt` is when one of the session's subagents first edited code. */
  constructor(
    private readonly isCode: (file: string) => boolean,
    private readonly editedAt = Infinity,
  ) {}

  /** Call before each step, with its time and the tokens spent so far. Stops at a subagent's earlier edit. */
  reach(time: number | undefined, tokens: number | null): void {
    // An edit from before the first step belongs to inherited history.
    if (this.end || time === undefined || (this.lastTime ?? Infinity) > this.editedAt) return;
    if (time >= this.editedAt) this.finish(this.editedAt, tokens, this.calls);
  }

  /** `tokens` is the total spent, including this step. */
  add(step: Step, tokens: number | null): void {
    if (this.end) return;
    const { time, prompt, events, openCalls } = step;
    const said = step.passages().map(({ kind }) => kind);
    if (prompt !== undefined) this.startedAt ??= time;
    // A slash command is not a prompt, but it also starts the agent's work.
    if (said.includes('agent') || said.includes('call')) this.startedAt ??= this.lastTime;
    this.lastTime = time ?? this.lastTime;
    this.calls += said.filter((kind) => kind === 'call').length;
    // Excludes the call that edits, and the later calls of the same reply.
    const before = Math.max(0, this.calls - 1 - openCalls);
    if (events.some((event) => event.kind === 'edit' && this.isCode(event.file))) this.finish(time, tokens, before);
    else this.briefed ||= containsBrief(step.source());
  }

  private finish(time: number | undefined, tokens: number | null, toolCalls: number): void {
    const ms = time === undefined || this.startedAt === undefined ? null : Math.max(0, time - this.startedAt);
    this.end = { time, cost: { ms, tokens, toolCalls } };
  }
}

function containsBrief(text: string): boolean {
  return BRIEF_MARKS.every((mark) => text.includes(mark));
}
