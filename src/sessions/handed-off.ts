// Whether a session has handed off, or ended.
import type { Session, SessionFile } from '../context/session';
import { readEpoch } from '../context/session-finder';
import type { JournalEvent } from '../journal/events';
import type { Journal } from '../journal/journal';

/** After its handoff an agent may still tidy the notes and write a short reply. */
const WRAP_UP_TOKENS = 15_000;
const WRAP_UP_MS = 2 * 60_000;
/** An agent still writes to its transcript while it exits. */
const EXIT_MS = 10_000;

/** The session's newest handoff, unless that failed or the session's context has been compacted or cleared since. */
export async function handoffOf(
  session: Session,
  journal: Journal | undefined,
  epochOf: (session: Session) => Promise<string> = readEpoch,
): Promise<JournalEvent<'handoff'> | undefined> {
  const handoff = journal?.latest('handoff', session.id);
  if (!handoff || handoff.data.refused || journal?.latest('relay', handoff.id)?.data.to === session.id) {
    return undefined;
  }
  return handoff.data.epoch === (await epochOf(session)) ? handoff : undefined;
}

/** Whether the session has done no real work since the handoff. */
export function isIdleSinceHandoff(
  { tokens, unknownBecause, lastActive }: Session,
  handoff: JournalEvent<'handoff'> | undefined,
): boolean {
  if (!handoff) return false;
  if (unknownBecause !== null) return Date.parse(lastActive) < Date.parse(handoff.time) + WRAP_UP_MS;
  return Math.abs((tokens ?? 0) - (handoff.data.tokens ?? 0)) < WRAP_UP_TOKENS;
}

/** Whether the session's `SessionEnd` hook has run, and the session has not been resumed since. */
export function hasReportedEnd(
  { id, lastActive }: Pick<SessionFile, 'id' | 'lastActive'>,
  journal: Journal | undefined,
): boolean {
  const last = journal?.latest('hook', id);
  return last?.data.event === 'SessionEnd' && Date.parse(lastActive) < Date.parse(last.time) + EXIT_MS;
}

/** Whether the session has gone quiet, said that it has ended, or handed off. */
export async function hasEnded(session: Session, journal: Journal | undefined): Promise<boolean> {
  return (
    !session.live || hasReportedEnd(session, journal) || isIdleSinceHandoff(session, await handoffOf(session, journal))
  );
}
