// Divides sessions into contexts, at each relay in place and each switch of task, and measures them.
import { agentById } from '../adapters/registry';
import type { Session } from '../context/session';
import { DEFAULT_TASK } from '../notes/task/files';
import type { Relay } from './relays';
import { totalTokens, type TimedRequest } from './requests';
import type { ContextPoint, SessionActivity, SessionTimeline } from './session-timeline';
import type { TaskPeriod } from './task-periods';

export type SessionLabel = Pick<Session, 'agent' | 'agentName' | 'id' | 'title'>;

export interface MeasuredSession {
  session: SessionLabel & SessionTimeline;
  activity: SessionActivity;
  /** The relays to it, oldest first. */
  arrivals: readonly Relay[];
  periods: readonly TaskPeriod[];
}

export interface ContextFigures {
  session: SessionLabel;
  /** A `switch` is not a fresh context: the session came from another task. */
  began: 'session' | 'relay' | 'switch';
  started: string;
  /** Its last reply, edit or compaction. */
  ended: string;
  /** The reply that filled most of the window. Null if no reply has a count. */
  peak: ContextPoint | null;
  /** The sum of the tokens in its model requests. Null if the transcript does not give them all. */
  tokensProcessed: number | null;
  /** Whether an edit of code was seen. Null if the transcript cannot show one. */
  edited: boolean | null;
  /** Null without such an edit, and if its time or the context's start is not measured. */
  firstEditMs: number | null;
}

export interface MeasuredContext {
  task: string;
  /** The relay that began it. */
  relay: Relay | undefined;
  /** How many have a count. */
  replies: number;
  compactions: string[];
  figures: ContextFigures;
}

/** The times from `from` up to `to`, which is not included. */
interface Span {
  from: number;
  to: number;
}

interface Part extends Span, Pick<ContextFigures, 'began'>, Pick<MeasuredContext, 'task' | 'relay'> {}

/** `sessions` have the most recently active first. The result has the oldest first. */
export function measureContexts(sessions: readonly MeasuredSession[]): MeasuredContext[] {
  const seen = new Set<string>();
  return sessions
    .toReversed()
    .flatMap((measured) => {
      const ownFrom = endOfCopy(measured.activity.requests, seen);
      return partsOf(measured, ownFrom).flatMap((part) => measure(measured, part) ?? []);
    })
    .sort((a, b) => a.figures.started.localeCompare(b.figures.started));
}

/** A fork begins with a copy of another session's requests, which were made only once. Adds these ones to `seen`. */
function endOfCopy(requests: readonly TimedRequest[], seen: Set<string>): number {
  let end = -Infinity;
  for (const { id, time } of requests.filter((request) => request.id !== undefined)) {
    const key = JSON.stringify([id, time]);
    if (seen.has(key)) end = time + 1;
    seen.add(key);
  }
  return end;
}

function partsOf(measured: MeasuredSession, ownFrom: number): Part[] {
  const { session, arrivals } = measured;
  const starts = [
    { from: ownFrom, relay: arrivals.find(({ from }) => from !== session.id) },
    ...arrivals.filter(({ from }) => from === session.id).map((relay) => ({ from: relay.time, relay })),
  ];
  return starts.flatMap(({ from, relay }, index) => {
    const to = starts[index + 1]?.from ?? Infinity;
    const periods = periodsAtWork(measured, { from, to });
    return periods.map(({ task, from: switched }, place): Part => {
      const end = periods[place + 1]?.from ?? to;
      return place === 0
        ? { task, from, to: end, relay, began: relay ? 'relay' : 'session' }
        : { task, from: switched, to: end, relay: undefined, began: 'switch' };
    });
  });
}

/**
 * The periods in which a context worked on a task, at least one. A session is on the default task while it starts another
 * and after it finishes that, so there only an edit or a handoff counts as work.
 */
function periodsAtWork({ session, activity, periods }: MeasuredSession, span: Span): TaskPeriod[] {
  const replies = session.context.map(({ time }) => Date.parse(time));
  const within = periods
    .map((period, index) => ({
      ...period,
      from: Math.max(period.from, span.from),
      to: Math.min(periods[index + 1]?.from ?? Infinity, span.to),
    }))
    .filter(({ from, to }) => from < to);
  const atWork = within.filter((period) =>
    [activity.edits, period.handoffs, period.task === DEFAULT_TASK ? [] : replies].some((times) =>
      times.some((time) => isIn(period, time)),
    ),
  );
  if (atWork.length > 0) return atWork.filter(({ task }, index) => task !== atWork[index - 1]?.task);
  const lastReply = replies.findLast((time) => isIn(span, time));
  return within.filter((period) => lastReply === undefined || isIn(period, lastReply)).slice(-1);
}

/** Undefined if nothing happened in it. */
function measure({ session, activity }: MeasuredSession, part: Part): MeasuredContext | undefined {
  const { task, relay, began, from } = part;
  const replies = session.context.filter(({ time }) => isIn(part, Date.parse(time)));
  const compactions = session.compactions.filter((time) => isIn(part, Date.parse(time)));
  const requests = activity.requests.filter(({ time }) => isIn(part, time));
  const isCopy = began === 'session' && from > -Infinity;
  // The result of the last copied request is copied too, so a fork's own work begins with its first request.
  const earliest = isCopy ? (requests[0]?.time ?? Infinity) : (activity.askedAt ?? -Infinity);
  const edits = activity.edits.filter((time) => isIn(part, time) && time >= earliest);
  const askedAt = began === 'switch' ? from : (relay?.time ?? (isCopy ? undefined : activity.askedAt));
  const times = [
    ...(askedAt !== undefined && isIn(part, askedAt) ? [askedAt] : []),
    ...[...replies.map(({ time }) => time), ...compactions].map((time) => Date.parse(time)),
    ...requests.map(({ time }) => time),
    ...edits,
  ].sort((a, b) => a - b);
  const [first, last, firstEdit] = [times[0], times.at(-1), edits[0]];
  if (first === undefined || last === undefined) return undefined;
  const { agent, agentName, id, title } = session;
  const { hasConversation, lacksEditTimes } = agentById(agent).sessions.transcript;
  const isTimed = firstEdit !== undefined && askedAt !== undefined && !lacksEditTimes;
  return {
    task,
    relay,
    replies: replies.length,
    compactions,
    figures: {
      session: { agent, agentName, id, title },
      began,
      started: new Date(first).toISOString(),
      ended: new Date(last).toISOString(),
      peak: peakOf(replies),
      tokensProcessed: totalTokens(requests.map(({ tokens }) => tokens)),
      edited: hasConversation ? firstEdit !== undefined : null,
      firstEditMs: isTimed ? Math.max(0, firstEdit - askedAt) : null,
    },
  };
}

/** The window can change, so the highest percentage need not be the reply with the most tokens. */
function peakOf(replies: readonly ContextPoint[]): ContextPoint | null {
  const isInTokens = replies.some(({ percent }) => percent === null);
  const levelOf = ({ tokens, percent }: ContextPoint): number => (isInTokens ? tokens : (percent ?? 0));
  return replies.toSorted((a, b) => levelOf(b) - levelOf(a) || b.tokens - a.tokens)[0] ?? null;
}

function isIn({ from, to }: Span, time: number): boolean {
  return time >= from && time < to;
}
