import { agentOfThisShell } from '../context/agents';
import { isInRun } from './in-run';

/** The API engine's shell has no agent's variables, only the run's. */
export function isAgentsShell(): boolean {
  return agentOfThisShell() !== undefined || isInRun();
}
