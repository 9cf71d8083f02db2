import { BatonError } from '../base/errors';
import { AGENTS, sessionsOfThisShell } from '../context/agents';
import { sessionName, type Session } from '../context/session';
import { findSessionAnywhere, SessionFinder } from '../context/session-finder';
import type { Project } from '../git/project';
import type { JournalEvent } from '../journal/events';
import { readJournal } from '../journal/journal';

/** Long enough for a break. */
const RECENT_MS = 2 * 3_600_000;

/**
 * The session that a handoff is for: the one named by the start of its id; else the one whose shell this is; else the
 * most recently active, unless it has ended, and that long ago or before another's handoff.
 */
export function chooseSession(
  sessions: readonly Session[],
  id: string | undefined,
  lastHandoff: JournalEvent<'handoff'> | undefined,
): Session | undefined {
  if (id === undefined) {
    const own = sessions.find((session) => process.env[AGENTS[session.agent].sessionVariable] === session.id);
    const isCurrent = ({ id, lastActive }: Session): boolean =>
      Date.now() - Date.parse(lastActive) < RECENT_MS &&
      (!lastHandoff || lastHandoff.data.session === id || Date.parse(lastActive) > Date.parse(lastHandoff.time));
    return own ?? sessions.find((session) => session.live || isCurrent(session));
  }
  const exact = sessions.find((session) => session.id === id);
  const matching = exact ? [exact] : sessions.filter((session) => id !== '' && session.id.startsWith(id));
  if (matching.length === 1) return matching[0];
  const listed = (matching.length > 0 ? matching : sessions)
    .slice(0, 8)
    .map((session) => `\n  ${session.id}  ${sessionName(session)}`)
    .join('');
  throw new BatonError(
    'usage',
    `${matching.length > 0 ? 'Several sessions have' : 'No session of this folder has'} an id that starts with “${id}”.${listed && ' Choose one of these:'}${listed}`,
  );
}

export interface Sessions {
  session: Session | undefined;
  /** All of the folder's sessions, to tell whose each change is. */
  sessions: readonly Session[];
}

/** For a caller that follows no sessions. */
export async function findSessions(project: Project, id?: string): Promise<Sessions> {
  const own = await new SessionFinder(project.root).sessions(project.config);
  const sessions = await withCaller(project, own, id === undefined ? sessionsOfThisShell() : [id]);
  return { session: chooseSession(sessions, id, (await readJournal(project)).latest('handoff')), sessions };
}

/** A session that was started above the project, or in another worktree, is not among the folder's own. */
export async function withCaller(
  { root, config }: Project,
  sessions: readonly Session[],
  ids: readonly string[],
): Promise<readonly Session[]> {
  if (sessions.some((session) => ids.some((id) => session.id.startsWith(id)))) return sessions;
  const found = await Promise.all(ids.map((id) => findSessionAnywhere(id, root, config)));
  return [...found.filter((session) => session !== undefined), ...sessions];
}
