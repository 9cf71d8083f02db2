// Each task as one line across its sessions: its contexts in order, and the relays, handoffs and compactions on it.
import { groupBy } from '../base/aggregate';
import type { JournalEvent } from '../journal/events';
import { DEFAULT_TASK } from '../notes/task/files';
import type { ContextFigures, MeasuredContext } from './contexts';
import type { Relay } from './relays';
import { totalTokens } from './requests';

/** In the whole report. The number of sessions is limited, but one session can hold any number of contexts. */
const MAX_CONTEXTS = 200;
/** Of each kind, in a task. */
const MAX_MARKS = 200;

export interface TaskContext extends ContextFigures {
  /** Its place in the task's list, from 1. */
  number: number;
  /** The number of the context that relayed to it, if that is listed. */
  relayedFrom: number | null;
  /** It is off the task's main line, because another session was on the task at the time. */
  alongside: boolean;
}

export interface TaskLine {
  name: string;
  /** Oldest first, like the lists of times. */
  contexts: TaskContext[];
  /** How many older contexts are left out of the list and of all the figures. */
  omitted: number;
  /** Null if that of any context is. */
  tokensProcessed: number | null;
  /** When each fresh context began. */
  relays: string[];
  /** Those that no relay followed. */
  handoffs: string[];
  compactions: string[];
}

/** `contexts` have the oldest first. The result has the most recently active task first. */
export function taskLines(
  contexts: readonly MeasuredContext[],
  relays: readonly Relay[],
  handoffs: readonly JournalEvent<'handoff'>[],
): TaskLine[] {
  const relayed = new Set(relays.map(({ handoff }) => handoff));
  const plain = handoffs.filter(({ id }) => !relayed.has(id));
  const lines = [...groupBy(contexts.slice(-MAX_CONTEXTS), ({ task }) => task)].map(([name, listed]): TaskLine => {
    const sessions = new Set(listed.map(({ figures }) => figures.session.id));
    const since = listed[0]?.figures.started ?? '';
    const newest = (times: string[]): string[] =>
      times
        .filter((time) => time >= since)
        .sort()
        .slice(-MAX_MARKS);
    const begun = new Set(listed.map(({ relay }) => relay));
    // A fresh session may have no transcript yet.
    const onLine = relays.filter((relay) => begun.has(relay) || (relay.task === name && sessions.has(relay.from)));
    return {
      name,
      contexts: arrange(listed),
      omitted: contexts.filter(({ task }) => task === name).length - listed.length,
      tokensProcessed: totalTokens(listed.map(({ figures }) => figures.tokensProcessed)),
      relays: newest(onLine.map(({ time }) => new Date(time).toISOString())),
      handoffs: newest(
        plain
          .filter(({ data: { task = DEFAULT_TASK, session } }) => task === name && (!session || sessions.has(session)))
          .map(({ time }) => time),
      ),
      compactions: newest(listed.flatMap(({ compactions }) => compactions)),
    };
  });
  return lines.sort((a, b) => lastActive(b.contexts).localeCompare(lastActive(a.contexts)));
}

/** Contexts that relays join. They are on the main line together, or not at all. */
interface Chain {
  contexts: TaskContext[];
  replies: number;
}

function arrange(listed: readonly MeasuredContext[]): TaskContext[] {
  const contexts: TaskContext[] = [];
  const chains: Chain[] = [];
  for (const { relay, replies, figures } of listed) {
    let chain = relay && chains.findLast((one) => one.contexts.at(-1)?.session.id === relay.from);
    if (!chain) chains.push((chain = { contexts: [], replies: 0 }));
    const relayedFrom = chain.contexts.at(-1)?.number ?? null;
    const context = { number: contexts.length + 1, ...figures, relayedFrom, alongside: false };
    contexts.push(context);
    chain.contexts.push(context);
    chain.replies += replies;
  }
  const main = new Set(mainLine(chains));
  return contexts.map((context) => ({ ...context, alongside: !main.has(context) }));
}

/**
 * The chains that do not overlap and have the most replies together. Taking the earliest instead would let one old session
 * that was resumed push all the work since then off the line. `chains` have the oldest first.
 */
function mainLine(chains: readonly Chain[]): TaskContext[] {
  const busiest = (options: readonly Chain[]): Chain =>
    options.toSorted((a, b) => b.replies - a.replies || b.contexts.length - a.contexts.length)[0] ?? {
      contexts: [],
      replies: 0,
    };
  // For each chain, the best line that ends with it.
  const lines: (Chain & { end: string })[] = [];
  for (const { contexts, replies } of chains) {
    const before = busiest(lines.filter(({ end }) => contexts.every(({ started }) => started >= end)));
    lines.push({
      contexts: [...before.contexts, ...contexts],
      replies: before.replies + replies,
      end: lastActive(contexts),
    });
  }
  return busiest(lines).contexts;
}

function lastActive(contexts: readonly TaskContext[]): string {
  return contexts.reduce((last, { ended }) => (ended > last ? ended : last), '');
}
