// What an agent is told to do for a handoff, and after one.
import { agentById } from '../adapters/registry';
import { fillTemplate } from '../base/text';
import type { Session } from '../context/session';
import type { Project } from '../git/project';
import { handoffFields } from '../handoff/prompts';
import { readJournal } from '../journal/journal';
import type { StateFiles } from '../notes/state-files';
import { isInRun } from './agents-shell';
import { isHooked, readConnections } from './connect/connections';
import template from './prompts/handoff-steps.md';

export const START_AFRESH = 'run /clear';

/** `baton` is the shell command that runs Baton. `startAfresh` is what to ask of the user. A run has no user. */
export function handoffSteps(
  project: Project,
  state: StateFiles,
  session: string,
  baton: string,
  startAfresh?: string,
): string {
  const ending = startAfresh ? `End your turn by asking the user to ${startAfresh}.` : 'End your turn.';
  return fillTemplate(template, { ...handoffFields(project, state, session), baton, ending });
}

/** The last instruction after a handoff. Only a fresh session with hooks gets the brief automatically. */
export async function instructionAfterHandoff(
  project: Project,
  session: Session | undefined,
  inRun = isInRun(),
): Promise<string> {
  if (inRun) return 'The handoff is done. End your turn.';
  const journal = await readJournal(project);
  const startAfresh = session ? agentById(session.agent).startAfresh : START_AFRESH;
  return session && isHooked(session.id, await readConnections(project, journal), journal)
    ? `The handoff is done. Start no new work, and ask the user to ${startAfresh}: the fresh session gets the brief by itself.`
    : `The handoff is done. Start no new work, and ask the user to ${startAfresh} and to begin the fresh session with \`baton brief\`.`;
}
