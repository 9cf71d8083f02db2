// What an agent is told to do for a handoff, and after one.
import { agentById } from '../adapters/registry';
import { english } from '../base/message';
import { fillTemplate } from '../base/text';
import type { Session } from '../context/session';
import type { Project } from '../git/project';
import { handoffFields } from '../handoff/prompts';
import { readJournal } from '../journal/journal';
import type { StateFiles } from '../notes/state-files';
import type { Relay } from '../sessions/relays';
import { isInRun } from './agents-shell';
import { isHooked, readConnections } from './connect/connections';
import template from './prompts/handoff-steps.md';
import { describeDeclined, instructionAfterDeclined } from './relay/prompt';
import { routeOf } from './relay/route';

const START_AFRESH = 'run /clear';

/** The last step where a relay may follow. */
export const RELAY_ENDING =
  'Do what its answer says: the work then goes on in a fresh context, provided that your handoff names a `next` step. That context has the notes and the user’s messages, but not your replies, so put any plan in the notes. If the user’s request is finished, if they want to stop, or if you need their answer, hand off with `no_relay` (`--no-relay`).';

export function askToStartAfresh(startAfresh = START_AFRESH): string {
  return `End your turn by asking the user to ${startAfresh}.`;
}

/** `baton` is the shell command that runs Baton. The default `ending` is for a run, which has no user. */
export function handoffSteps(
  project: Project,
  state: StateFiles,
  session: string,
  baton: string,
  ending = 'End your turn.',
): string {
  return fillTemplate(template, { ...handoffFields(project, state, session), baton, ending });
}

/** The last instruction after a handoff. Only a fresh session with hooks gets the brief automatically. */
export async function instructionAfterHandoff(
  project: Project,
  session: Session | undefined,
  relay: Relay | undefined,
  inRun = isInRun(),
): Promise<string> {
  if (inRun) return 'The handoff is done. End your turn.';
  if (relay?.data.state === 'due') return `The handoff is done. ${routeOf(relay.data.agent)?.instruction ?? ''}`;
  if (relay) {
    return `The handoff is done. ${english(describeDeclined(relay.data))} ${instructionAfterDeclined(relay.data)}`;
  }
  const journal = await readJournal(project);
  const startAfresh = session ? agentById(session.agent).startAfresh : START_AFRESH;
  return session && isHooked(session.id, await readConnections(project, journal), journal)
    ? `The handoff is done. Start no new work, and ask the user to ${startAfresh}: the fresh session gets the brief by itself.`
    : `The handoff is done. Start no new work, and ask the user to ${startAfresh} and to begin the fresh session with \`baton brief\`.`;
}
