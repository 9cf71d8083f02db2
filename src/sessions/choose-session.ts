import { sessionsOfThisShell } from '../adapters/registry';
import { BatonError } from '../base/errors';
import { msg, multiline, sentences } from '../base/message';
import { sessionName, type Session } from '../context/session';
import { findSessionAnywhere, SessionFinder } from '../context/session-finder';
import type { Project } from '../git/project';
import type { JournalEvent } from '../journal/events';
import { readTaskChoices, taskOf } from '../notes/task/current';
import { listTasks } from '../notes/task/files';

/** Long enough for a break. */
const RECENT_MS = 2 * 3_600_000;

/**
 * Chooses the session whose id starts with `id`, else the session that runs this shell, else the most recent one. A
 * session that has ended is skipped if it is old, or if another session has handed off since.
 */
export function chooseSession(
  sessions: readonly Session[],
  id: string | undefined,
  lastHandoff: JournalEvent<'handoff'> | undefined,
): Session | undefined {
  if (id === undefined) {
    // An agent inherits the variables of the one that started it, so the most recent of several is the caller.
    const named = sessionsOfThisShell();
    const own = sessions
      .toSorted((a, b) => b.lastActive.localeCompare(a.lastActive))
      .find((session) => named.includes(session.id));
    const isCurrent = ({ id, lastActive }: Session): boolean =>
      Date.now() - Date.parse(lastActive) < RECENT_MS &&
      (!lastHandoff || lastHandoff.data.session === id || Date.parse(lastActive) > Date.parse(lastHandoff.time));
    return own ?? sessions.find((session) => session.live || isCurrent(session));
  }
  const exact = sessions.find((session) => session.id === id);
  const matching = exact ? [exact] : sessions.filter((session) => id !== '' && session.id.startsWith(id));
  if (matching.length === 1) return matching[0];
  const [problem, choices] =
    matching.length > 0
      ? [msg`Several sessions have an id that starts with “${id}”.`, matching]
      : [msg`No session of this folder has an id that starts with “${id}”.`, sessions];
  const listed = choices.slice(0, 8).map((session) => msg`  ${session.id}  ${sessionName(session)}`);
  const heading = sentences(problem, listed.length > 0 && msg`Choose one of these:`);
  throw new BatonError('usage', multiline([heading, ...listed]));
}

export interface Sessions {
  session: Session | undefined;
  /** All of the folder's sessions, to determine which one made each change. */
  sessions: readonly Session[];
}

/** For a caller that does not already watch the sessions. */
export async function findSessions(project: Project, id?: string): Promise<Sessions> {
  const own = await new SessionFinder(project.root).sessions(project.config);
  const sessions = await withCaller(project, own, id === undefined ? sessionsOfThisShell() : [id]);
  const choices = await readTaskChoices(project, await listTasks(project));
  const isOnTask = (session: Session): boolean => session.live && taskOf(choices, [session.id]) === taskOf(choices);
  const likeliestFirst = [...sessions.filter(isOnTask), ...sessions.filter((session) => !isOnTask(session))];
  return { session: chooseSession(likeliestFirst, id, choices.journal?.latest('handoff')), sessions };
}

/** The project as a session sees it: on that session's task. */
export function asSession(project: Project, session: Pick<Session, 'id'> | undefined): Project {
  return session ? { ...project, callers: [session.id] } : project;
}

/** Adds the calling session if it was started in a parent folder or in another worktree. */
export async function withCaller(
  { root, config }: Project,
  sessions: readonly Session[],
  ids: readonly string[],
): Promise<readonly Session[]> {
  if (sessions.some((session) => ids.some((id) => session.id.startsWith(id)))) return sessions;
  const found = await Promise.all(ids.map((id) => findSessionAnywhere(id, root, config)));
  return [...found.filter((session) => session !== undefined), ...sessions];
}
