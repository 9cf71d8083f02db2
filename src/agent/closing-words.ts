import type { Session } from '../context/session';
import type { Project } from '../git/project';
import { readJournal } from '../journal/journal';
import { isHooked, readConnections } from './connect/connections';
import { isInRun } from './in-run';

/** What an agent that has just handed off should do last. Only hooks bring the brief to a session after `/clear`. */
export async function closingWords(project: Project, session: Session | undefined, inRun = isInRun()): Promise<string> {
  if (inRun) return 'The handoff is done. End your turn.';
  const journal = await readJournal(project);
  return session && isHooked(session.id, await readConnections(project, journal), journal)
    ? 'The handoff is done. Start no new work, and ask the user to run /clear: the fresh session gets the brief by itself.'
    : 'The handoff is done. Start no new work, and ask the user to run /clear and to begin the fresh session with `baton brief`.';
}
