// What handoffs have cost and how the task has gone. `baton report` and Show Report are views of it.
import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { Problem } from '../base/errors';
import { isInside, isWithin, relativeName, resolveLinks } from '../base/paths';
import type { AgentHomes } from '../context/agent';
import type { Session } from '../context/session';
import { SessionFinder } from '../context/session-finder';
import { notCode } from '../evidence/code';
import type { Project } from '../git/project';
import { ignoredPaths } from '../git/status';
import { readStatus } from '../handoff/status';
import type { JournalEvent } from '../journal/events';
import { readEveryLine } from '../journal/journal';
import { readCourse, type Course } from './course';
import { readFeatureHistory, type Tally } from './feature-history';
import { usualCost, type UsualCost } from './rebuild';

/** Each is read from its first byte. */
const MOST_SESSIONS = 50;
/** An agent writes its plans and instructions here. */
const NO_WORK = ['.git', '.baton', '.claude', '.codex', '.gemini', 'AGENTS.md', 'CLAUDE.md', 'GEMINI.md'];

export interface SessionReport
  extends Pick<Session, 'agent' | 'agentName' | 'id' | 'title' | 'window' | 'windowSource'>, Course {
  handoffs: { time: string; percent: number | null; commit: string | null }[];
}

export interface Report {
  handoffAt: number;
  /** Most recently active first. */
  sessions: SessionReport[];
  rebuild: { withBrief: UsualCost; withoutBrief: UsualCost };
  features: Tally[];
  problems: Problem[];
}

export async function readReport(project: Project, homes?: AgentHomes): Promise<Report> {
  const status = await readStatus(project);
  const events = status.journal ? (await readEveryLine(project)).filter((line) => typeof line === 'object') : [];
  const handoffs = events.filter((event): event is JournalEvent<'handoff'> => event.type === 'handoff');
  const ignored = project.repo && status.git ? await ignoredPaths(project.repo) : [];
  const aside = new Set([...NO_WORK, ...ignored, ...(await notCode(project, status))]);
  const { contextWindow, handoffAt } = project.config;

  const found: { session: Session; root: string }[] = [];
  for (const root of [project.root, status.run?.plan.root].filter((folder) => folder !== undefined)) {
    const sessions = await new SessionFinder(await resolveLinks(root), MOST_SESSIONS).sessions({
      homes,
      contextWindow,
    });
    found.push(...sessions.map((session) => ({ session, root })));
  }
  found.sort((a, b) => b.session.lastActive.localeCompare(a.session.lastActive));

  const sessions: SessionReport[] = [];
  for (const { session, root } of found.slice(0, MOST_SESSIONS)) {
    const { agent, agentName, id, title, window, windowSource, cwd } = session;
    const isCode = (name: string): boolean => {
      const file = realLocation(path.resolve(cwd, name));
      return isInside(root, file) && !isWithin(relativeName(root, file), aside);
    };
    sessions.push({
      ...{ agent, agentName, id, title, window, windowSource },
      ...(await readCourse(session, isCode, { homes, contextWindow })),
      handoffs: handoffs
        .filter(({ data }) => data.session === id && !data.refused)
        .map(({ time, data: { percent, commit } }) => ({ time, percent, commit })),
    });
  }
  discountForks(sessions);
  const usual = (isBriefed: boolean): UsualCost =>
    usualCost(sessions.flatMap(({ briefed, rebuild }) => (rebuild && briefed === isBriefed ? [rebuild] : [])));
  return {
    handoffAt,
    sessions,
    rebuild: { withBrief: usual(true), withoutBrief: usual(false) },
    features: await readFeatureHistory(status, events),
    problems: status.problems,
  };
}

/** A fork begins with a copy of another session's records, and that start was paid for once. */
function discountForks(sessions: readonly SessionReport[]): void {
  const starts = new Set<string>();
  for (const session of sessions.toReversed()) {
    const start = JSON.stringify([session.context[0], session.rebuild]);
    if (session.context[0] && session.rebuild && starts.has(start)) session.rebuild = session.briefed = null;
    starts.add(start);
  }
}

/** A session may have been started through a link, and what it edited may be gone. */
function realLocation(file: string): string {
  const folder = path.dirname(file);
  if (existsSync(file)) return realpathSync.native(file);
  return folder === file ? file : path.join(realLocation(folder), path.basename(file));
}
