import { BatonError } from '../base/errors';
import { agentOfThisShell } from '../context/agents';
import { isInRun } from './in-run';

/** The API engine's shell has no agent's variables, only the run's. */
export function isAgentsShell(): boolean {
  return agentOfThisShell() !== undefined || isInRun();
}

/** Catches an agent's mistake; it does not stop a hostile program. `what` completes "Only a person can …". */
export function requirePerson(what: string): void {
  const owner = agentOfThisShell()?.name ?? (isInRun() ? 'a run' : undefined);
  if (owner) {
    throw new BatonError(
      'blocked',
      `Only a person can ${what}, and this is ${owner}’s shell. Ask the user to do it in the editor, or in a terminal of their own.`,
    );
  }
}
