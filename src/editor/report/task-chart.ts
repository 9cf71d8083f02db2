// The chart of a task: its use of the context, as one line across its sessions.
import { t } from '@vscode/l10n';
import { localMinute } from '../../base/text';
import { shortCount } from '../../context/session';
import type { SessionReport } from '../../report/report';
import type { ContextPoint } from '../../report/session-timeline';
import type { TaskContext, TaskLine } from '../../report/task-lines';
import type { Chart } from './chart';

/** Pauses are shortened, because an overnight pause would fill the chart. */
export const LONGEST_PAUSE_MINUTES = 5;
export const SYMBOLS = { relay: '►', handoff: '◆', compaction: '▼' };

export interface TaskChart {
  /** Undefined if no reply has a count. */
  chart: Chart | undefined;
  /** How many replies are left out of a chart in percent, because their window is unknown. */
  undrawn: number;
}

interface Level {
  time: string;
  value: number;
}

interface Run {
  /** Its newest context. */
  last: TaskContext;
  levels: Level[];
}

export function taskChart(task: TaskLine, sessions: readonly SessionReport[], handoffAt: number): TaskChart {
  const replies = new Map(task.contexts.map((context) => [context, repliesOf(context, sessions)]));
  const all = [...replies.values()].flat();
  if (all.length === 0) return { chart: undefined, undrawn: 0 };
  const unknown = all.filter(({ percent }) => percent === null).length;
  const isInTokens = unknown === all.length;
  const levelsOf = (context: TaskContext): Level[] =>
    (replies.get(context) ?? []).flatMap(({ time, tokens, percent }) => {
      const value = isInTokens ? tokens : percent;
      return value === null ? [] : { time, value };
    });
  const runs = runsOf(task, levelsOf, sessions);
  const peak = runs.flatMap(({ levels }) => levels).reduce((most, { value }) => Math.max(most, value), 1);

  const marks = marksOf(task);
  const times = [...[...all, ...marks].map(({ time }) => time), ...task.contexts.map(({ started }) => started)].sort();
  const positionOf = timeAxis(times);
  const chart: Chart = {
    summary: [
      isInTokens ? t('Peak {0} tokens, of an unknown window.', shortCount(peak)) : t('Peak {0}%.', peak),
      ...marks.map(({ label }) => label),
    ].join(' '),
    top: isInTokens ? peak : Math.max(100, peak),
    ticks: isInTokens
      ? [0, peak].map((value) => ({ value, label: shortCount(value) }))
      : [0, handoffAt, 100].map((value) => ({ value, label: `${value}%`, isThreshold: value === handoffAt })),
    lines: runs.map(({ last, levels }) => ({
      stroke: last.alongside ? 'alongside' : 'main',
      points: levels.map(({ time, value }) => ({ x: positionOf(time), value })),
    })),
    marks: marks.map(({ time, kind, label }) => ({ x: positionOf(time), kind, symbol: SYMBOLS[kind], label })),
    captions: task.contexts.map(({ started, number }) => ({ x: positionOf(started), label: String(number) })),
    ends: [minute(times[0]), minute(times.at(-1))],
  };
  return { chart, undrawn: isInTokens ? 0 : unknown };
}

function sessionOf({ session }: TaskContext, sessions: readonly SessionReport[]): SessionReport | undefined {
  return sessions.find(({ id, agentName }) => id === session.id && agentName === session.agentName);
}

function repliesOf(context: TaskContext, sessions: readonly SessionReport[]): ContextPoint[] {
  const { started, ended } = context;
  return sessionOf(context, sessions)?.context.filter(({ time }) => time >= started && time <= ended) ?? [];
}

/** The unbroken pieces of line. A context with nothing to draw leaves a gap. */
function runsOf(
  { contexts }: TaskLine,
  levelsOf: (context: TaskContext) => Level[],
  sessions: readonly SessionReport[],
): Run[] {
  const runs: Run[] = [];
  for (const context of contexts) {
    const levels = levelsOf(context);
    if (levels.length === 0) continue;
    const { number, alongside, relayedFrom, started } = context;
    const before = alongside ? relayedFrom : contexts.findLast((one) => !one.alongside && one.number < number)?.number;
    let run = runs.find(({ last }) => last.number === before);
    if (!run) runs.push((run = { last: context, levels: [] }));
    run.last = context;
    const falls = [started, ...(sessionOf(context, sessions)?.compactions ?? []).filter((time) => time >= started)];
    for (const level of levels) {
      // Keep the level flat until a fresh context or a compaction, so that the line falls exactly there.
      const held = run.levels.at(-1);
      const fall = held && falls.findLast((time) => time > held.time && time <= level.time);
      if (fall) run.levels.push({ time: fall, value: held.value });
      run.levels.push(level);
    }
  }
  return runs;
}

function marksOf({
  relays,
  handoffs,
  compactions,
}: TaskLine): { time: string; kind: keyof typeof SYMBOLS; label: string }[] {
  return [
    ...relays.map((time) => ({ time, kind: 'relay' as const, label: t('Relayed at {0}.', minute(time)) })),
    ...handoffs.map((time) => ({ time, kind: 'handoff' as const, label: t('Handed off at {0}.', minute(time)) })),
    ...compactions.map((time) => ({ time, kind: 'compaction' as const, label: t('Compacted at {0}.', minute(time)) })),
  ].sort((a, b) => a.time.localeCompare(b.time));
}

function minute(time = ''): string {
  return localMinute(new Date(time));
}

/** Maps each of the sorted times to a position between 0 and 1. */
function timeAxis(times: readonly string[]): (time: string) => number {
  const positions = new Map<string, number>();
  let length = 0;
  for (const [index, time] of times.entries()) {
    length += Math.min(Date.parse(time) - Date.parse(times[index - 1] ?? time), LONGEST_PAUSE_MINUTES * 60_000);
    positions.set(time, length);
  }
  return (time) => (positions.get(time) ?? 0) / (length || 1);
}
