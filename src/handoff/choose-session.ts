import { BatonError } from '../base/errors';
import { AGENTS } from '../context/agents';
import { sessionName, type Session } from '../context/session';

/**
 * The session that a handoff is for: the one named by the start of its id; else the one whose shell this is; else the
 * most recently active, unless it has ended and been handed off.
 */
export function chooseSession(
  sessions: readonly Session[],
  id: string | undefined,
  lastHandoff: string | undefined,
): Session | undefined {
  if (id === undefined) {
    const own = sessions.find((session) => process.env[AGENTS[session.agent].sessionVariable] === session.id);
    return own ?? sessions.find((session) => session.live || session.lastActive > (lastHandoff ?? ''));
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
