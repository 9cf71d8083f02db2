// What an agent is told to do for a handoff, and after one.
import { fillTemplate } from '../base/text';
import type { Session } from '../context/session';
import type { Project } from '../git/project';
import { handoffFields } from '../handoff/prompts';
import { readJournal } from '../journal/journal';
import type { StateFiles } from '../notes/state-files';
import { isInRun } from './agents-shell';
import { isHooked, readConnections } from './connect/connections';
import template from './prompts/handoff-steps.md';

/** `baton` is the shell command that runs Baton. In a run, there is no user to ask for `/clear`. */
export function handoffSteps(
  project: Project,
  state: StateFiles,
  session: string,
  baton: string,
  inRun: boolean,
): string {
  const ending = inRun ? 'End your turn.' : 'End your turn by asking the user to run /clear.';
  return fillTemplate(template, { ...handoffFields(project, state, session), baton, ending });
}

/** The last instruction after a handoff. After `/clear`, only a session with hooks gets the brief automatically. */
export async function instructionAfterHandoff(
  project: Project,
  session: Session | undefined,
  inRun = isInRun(),
): Promise<string> {
  if (inRun) return 'The handoff is done. End your turn.';
  const journal = await readJournal(project);
  return session && isHooked(session.id, await readConnections(project, journal), journal)
    ? 'The handoff is done. Start no new work, and ask the user to run /clear: the fresh session gets the brief by itself.'
    : 'The handoff is done. Start no new work, and ask the user to run /clear and to begin the fresh session with `baton brief`.';
}
