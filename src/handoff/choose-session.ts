import { BatonError } from '../base/errors';
import { AGENTS } from '../context/agents';
import { sessionName, type Session } from '../context/session';
import { SessionFinder } from '../context/session-finder';
import type { Project } from '../git/project';
import { readJournal } from '../journal/journal';

/** Long enough for a break. */
const RECENT_MS = 2 * 3_600_000;

/**
 * The session that a handoff is for: the one named by the start of its id; else the one whose shell this is; else the
 * most recently active, unless it has ended, and that long ago or before the last handoff.
 */
export function chooseSession(
  sessions: readonly Session[],
  id: string | undefined,
  lastHandoff: string | undefined,
): Session | undefined {
  if (id === undefined) {
    const own = sessions.find((session) => process.env[AGENTS[session.agent].sessionVariable] === session.id);
    const since = Math.max(Date.now() - RECENT_MS, Date.parse(lastHandoff ?? '') || 0);
    return own ?? sessions.find((session) => session.live || Date.parse(session.lastActive) > since);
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
  const sessions = await new SessionFinder(project.root).sessions(project.config);
  return { session: chooseSession(sessions, id, (await readJournal(project)).latest('handoff')?.time), sessions };
}
