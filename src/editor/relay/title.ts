// The title of a session that a relay began. It has no prompt of the user's, and would be known only by its id.
import type { Session } from '../../context/session';
import type { Journal } from '../../journal/journal';
import { relayInto } from '../../sessions/relays';

/** The session's own title, or else that of the session in which its line of relays began. */
export function titleInLine(
  session: Session,
  sessions: readonly Session[],
  journal: Journal | undefined,
): Session['title'] {
  if (session.title !== null) return session.title;
  const transcripts = relayInto(session.id, journal)?.data.transcripts ?? [];
  const titles = transcripts.flatMap((file) => sessions.find(({ transcript }) => transcript === file)?.title ?? []);
  return titles[0] ?? null;
}
