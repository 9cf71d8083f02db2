// Reads a session's whole transcript: how its context grew, and what it spent before its first edit of code.
import { emptyReading, type Reading } from '../adapters/reading';
import { agentById } from '../adapters/registry';
import type { Step, WindowSize } from '../adapters/sessions';
import { median } from '../base/aggregate';
import { harnessName, type Session } from '../context/session';
import { windowOf, type MeterOptions } from '../context/window';
import { withoutRelays, type Relay } from './relays';
import { RequestLog, type TimedRequest } from './requests';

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
  /** Without those that only record a relay. */
  compactions: string[];
  /** Whether the session saw a brief before its first edit of code. Null if that cannot be measured. */
  briefed: boolean | null;
  /** Null if the transcript shows no edit of code. */
  rebuild: RebuildCost | null;
}

/** What a session did and when, from which the figures of each of its contexts are taken. */
export interface SessionActivity {
  /** When it was first set to work, by a prompt or a relay. */
  askedAt: number | undefined;
  requests: TimedRequest[];
  /** The times of its edits of code and those of its subagents, oldest first. */
  edits: number[];
}

/** `arrivals` are the relays to this session, oldest first. */
export async function readSessionTimeline(
  session: Session,
  isCode: (file: string) => boolean,
  arrivals: readonly Relay[],
  options: MeterOptions,
): Promise<{ timeline: SessionTimeline; activity: SessionActivity }> {
  const agent = agentById(session.agent);
  const edits = await editsBySubagents(session, isCode);
  const rebuild = new RebuildTracker(isCode, edits[0], arrivals.find(({ from }) => from !== session.id)?.time);
  const requests = new RequestLog();
  const inPlace = arrivals.filter(({ from }) => from === session.id).map(({ time }) => time);
  const [spans, compactions]: [WindowSpan[], string[]] = [[], []];
  let started: string | null = null;
  let latest: Pick<Reading, 'compaction' | 'reported'> = emptyReading();
  let [held, heldAt, spent] = [0, Infinity, 0];
  const earlier = (inPlace.length > 0 && agent.sessions.listEarlier?.(session.transcript)) || [];
  await visitAll(session, [...earlier, session.transcript], (step) => {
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
      // Not every agent records that it has cleared its context for a relay.
      const isFresh = inPlace.some((arrival) => arrival > heldAt && arrival <= (time ?? heldAt));
      spent += Math.max(0, tokens - (isFresh ? 0 : held));
      [held, heldAt] = [tokens, time ?? heldAt];
      if (when) addReply(spans, { time: when, tokens }, reading);
    }
    rebuild.add(step, spent || null);
    requests.add(step);
    if (time !== undefined && editsCode(step, isCode)) edits.push(time);
  });
  rebuild.reach(Date.now(), spent || null);
  const allReplies = spans.flatMap(({ replies }) => replies);
  const genuine = withoutRelays(compactions, inPlace, allReplies);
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
  const { hasConversation, lacksEditTimes } = agent.sessions.transcript;
  const cost = rebuild.end ? { ...rebuild.end.cost, ...(lacksEditTimes && { ms: null }) } : null;
  const briefed = hasConversation ? rebuild.briefed : null;
  return {
    timeline: { started, context, compactions: genuine, briefed, rebuild: cost },
    activity: { askedAt: rebuild.startedAt, requests: requests.all(), edits: edits.sort((a, b) => a - b) },
  };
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

/** Their times, oldest first. */
async function editsBySubagents(session: Session, isCode: (file: string) => boolean): Promise<number[]> {
  const times: number[] = [];
  const files = (await agentById(session.agent).sessions.listSubagents?.(session.transcript)) ?? [];
  await visitAll(session, files, (step) => {
    if (step.time !== undefined && editsCode(step, isCode)) times.push(step.time);
  });
  return times.sort((a, b) => a - b);
}

function editsCode({ events }: Step, isCode: (file: string) => boolean): boolean {
  return events.some((event) => event.kind === 'edit' && isCode(event.file));
}

/** Includes the turns that were rewound, since they were paid for. */
async function visitAll({ agent }: Session, files: readonly string[], visit: (step: Step) => void): Promise<void> {
  const pick = (step: Step): [] => {
    visit(step);
    return [];
  };
  for (const file of files) await agentById(agent).sessions.transcript.read(file, pick, { isOwnOnly: true });
}

/** Headings that every brief has, whether a hook, a prompt or a tool brings it. */
const BRIEF_MARKS = ['# Brief: ', '## Checked by Baton'];

export interface RebuildCost {
  /** From the first prompt, or from the relay that began the session. Null if the records have no times. */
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
  private lastTime: number | undefined;
  private calls = 0;

  /** `editedAt` is when one of the session's subagents first edited code. `startedAt` is given if a relay began it. */
  constructor(
    private readonly isCode: (file: string) => boolean,
    private readonly editedAt = Infinity,
    public startedAt?: number,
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
    const { time, prompt, openCalls } = step;
    const said = step.passages().map(({ kind }) => kind);
    if (prompt !== undefined) this.startedAt ??= time;
    // A slash command is not a prompt, but it also starts the agent's work.
    if (said.includes('agent') || said.includes('call')) this.startedAt ??= this.lastTime;
    this.lastTime = time ?? this.lastTime;
    this.calls += said.filter((kind) => kind === 'call').length;
    // Excludes the call that edits, and the later calls of the same reply.
    const before = Math.max(0, this.calls - 1 - openCalls);
    if (editsCode(step, this.isCode)) this.finish(time, tokens, before);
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
