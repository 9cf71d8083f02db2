// Whether a session has handed off, or ended.
import type { Session, SessionFile } from '../context/session';
import { readEpoch } from '../context/session-finder';
import type { JournalEvent } from '../journal/events';
import type { Journal } from '../journal/journal';

/** An agent still prunes the notes and says a few words after its handoff. */
const AFTERWORD_TOKENS = 15_000;
/** An agent still writes to its transcript while it exits. */
const EXIT_MS = 10_000;

type Handoff = JournalEvent<'handoff'>;

/** The session's newest handoff, unless that failed or the session has been compacted since. */
export async function handoffOf(
  session: Session,
  journal: Journal | undefined,
  epochOf: (session: Session) => Promise<string> = readEpoch,
): Promise<Handoff | undefined> {
  const handoff = journal?.latest('handoff', session.id);
  return handoff && !handoff.data.refused && handoff.data.epoch === (await epochOf(session)) ? handoff : undefined;
}

/** It has not worked on since that handoff. */
export function isOver({ tokens }: Session, handoff: Handoff | undefined): boolean {
  return handoff !== undefined && Math.abs((tokens ?? 0) - (handoff.data.tokens ?? 0)) < AFTERWORD_TOKENS;
}

/** Its hook has said that it ends, and it has not been resumed since. */
export function hasSaidItEnds({ id, lastActive }: SessionFile, journal: Journal | undefined): boolean {
  const last = journal?.latest('hook', id);
  return last?.data.event === 'SessionEnd' && Date.parse(lastActive) < Date.parse(last.time) + EXIT_MS;
}
