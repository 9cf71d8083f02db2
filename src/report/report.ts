// What handoffs have cost and how the tasks have gone. `baton report` and Show Report are views of it.
import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { AgentHomes } from '../adapters/agent';
import { AGENTS } from '../adapters/registry';
import type { Problem } from '../base/errors';
import { isInside, isWithin, relativeName, resolveLinks } from '../base/paths';
import type { Session } from '../context/session';
import { SessionFinder } from '../context/session-finder';
import { nonCodeFiles } from '../evidence/fingerprint';
import type { Project } from '../git/project';
import { ignoredPaths } from '../git/status';
import type { EventType, JournalEvent } from '../journal/events';
import { readEveryLine } from '../journal/journal';
import { readStatus } from '../status/status';
import { measureContexts, type MeasuredSession } from './contexts';
import { readFeatureHistory, type FeatureCounts } from './feature-history';
import { arrivedRelays } from './relays';
import { medianCost, readSessionTimeline, type MedianCost, type SessionTimeline } from './session-timeline';
import { taskLines, type TaskLine } from './task-lines';
import { taskPeriods } from './task-periods';

/** Each transcript is read in full. */
const MAX_SESSIONS = 50;
/** Edits here are an agent's plans and instructions, not code. */
const NOT_CODE = [
  '.git',
  '.baton',
  'AGENTS.md',
  ...AGENTS.flatMap(({ files }) => [...files.own, ...(files.instructions ?? [])]),
];

export interface SessionReport
  extends Pick<Session, 'agent' | 'agentName' | 'id' | 'title' | 'window' | 'windowSource'>, SessionTimeline {
  handoffs: { time: string; percent: number | null; commit: string | null }[];
}

export interface ProjectReport {
  handoffAt: number;
  /** Both lists have the most recently active first. */
  tasks: TaskLine[];
  sessions: SessionReport[];
  rebuild: { withBrief: MedianCost; withoutBrief: MedianCost };
  features: FeatureCounts[];
  problems: Problem[];
}

export async function readReport(project: Project, homes?: AgentHomes): Promise<ProjectReport> {
  const status = await readStatus(project);
  const events = status.journal ? (await readEveryLine(project)).filter((line) => typeof line === 'object') : [];
  const handoffs = eventsOfType(events, 'handoff');
  const made = handoffs.filter(({ data }) => !data.refused);
  const bindings = eventsOfType(events, 'binding');
  const relays = arrivedRelays(eventsOfType(events, 'relay'), handoffs);
  const ignored = project.repo && status.git ? await ignoredPaths(project.repo) : [];
  const aside = new Set([...NOT_CODE, ...ignored, ...(await nonCodeFiles(project, status))]);
  const { contextWindow, handoffAt } = project.config;

  const found: { session: Session; root: string }[] = [];
  for (const root of [project.root, status.run?.plan.root].filter((folder) => folder !== undefined)) {
    const sessions = await new SessionFinder(await resolveLinks(root), MAX_SESSIONS).sessions({
      homes,
      contextWindow,
    });
    found.push(...sessions.map((session) => ({ session, root })));
  }
  found.sort((a, b) => b.session.lastActive.localeCompare(a.session.lastActive));

  const measured: (MeasuredSession & { session: SessionReport })[] = [];
  for (const { session, root } of found.slice(0, MAX_SESSIONS)) {
    const { agent, agentName, id, title, window, windowSource, cwd } = session;
    const arrivals = relays.filter(({ to }) => to === id);
    const isCode = codeTest(root, cwd, aside);
    const { timeline, activity } = await readSessionTimeline(session, isCode, arrivals, { homes, contextWindow });
    const own = made.filter(({ data }) => data.session === id);
    const bound = bindings.filter(({ key }) => key === id);
    measured.push({
      session: {
        ...{ agent, agentName, id, title, window, windowSource },
        ...timeline,
        handoffs: own.map(({ time, data: { percent, commit } }) => ({ time, percent, commit })),
      },
      activity,
      arrivals,
      periods: taskPeriods(bound, own, arrivals),
    });
  }
  const sessions = measured.map(({ session }) => session);
  const madeHere = made.filter(({ worktree, data }) => data.session !== null || worktree === project.worktree);
  discountForks(sessions);
  const usual = (isBriefed: boolean): MedianCost =>
    medianCost(sessions.flatMap(({ briefed, rebuild }) => (rebuild && briefed === isBriefed ? [rebuild] : [])));
  return {
    handoffAt,
    tasks: taskLines(measureContexts(measured), relays, madeHere),
    sessions,
    rebuild: { withBrief: usual(true), withoutBrief: usual(false) },
    features: await readFeatureHistory(status, events),
    problems: status.problems,
  };
}

function eventsOfType<T extends EventType>(events: readonly JournalEvent[], type: T): JournalEvent<T>[] {
  return events.filter((event): event is JournalEvent<T> => event.type === type);
}

/** A session edits the same few files many times, so each name is looked up on disk once. */
function codeTest(root: string, cwd: string, aside: Set<string>): (name: string) => boolean {
  const known = new Map<string, boolean>();
  const lookUp = (name: string): boolean => {
    const file = realLocation(path.resolve(cwd, name));
    const isCode = isInside(root, file) && !isWithin(relativeName(root, file), aside);
    known.set(name, isCode);
    return isCode;
  };
  return (name) => known.get(name) ?? lookUp(name);
}

/** A fork begins with a copy of another session's records, so that start is counted only once. */
function discountForks(sessions: readonly SessionReport[]): void {
  const starts = new Set<string>();
  for (const session of sessions.toReversed()) {
    const start = JSON.stringify([session.context[0], session.rebuild]);
    if (session.context[0] && session.rebuild && starts.has(start)) session.rebuild = session.briefed = null;
    starts.add(start);
  }
}

/** Like `realpath`, but also for a file that was deleted. A session may have been started through a symbolic link. */
function realLocation(file: string): string {
  const folder = path.dirname(file);
  if (existsSync(file)) return realpathSync.native(file);
  return folder === file ? file : path.join(realLocation(folder), path.basename(file));
}
