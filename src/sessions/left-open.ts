// Some agents keep a session open when the user leaves it for another, so an idle one may be a session's own past.
import { agentById } from '../adapters/registry';
import type { Session } from '../context/session';

export function staysOpen({ agent }: Pick<Session, 'agent'>): boolean {
  return agentById(agent).sessions.staysOpen === true;
}

/** Whether the user may have left this session for one of `agent`. It may as well be waiting in another window. */
export function mayBeLeft(session: Session, agent: string | undefined): boolean {
  return session.agent === agent && staysOpen(session) && session.live && !session.busy;
}
