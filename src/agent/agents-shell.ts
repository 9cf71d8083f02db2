// Determines whether an agent or a person started this process.
import { agentOfThisShell } from '../adapters/registry';
import { BatonError } from '../base/errors';
import { msg, sentences, type Text } from '../base/message';

/** A run sets this for its agent, whose hooks, MCP server and shell inherit it. */
export const RUN_VARIABLE = 'BATON_RUN';

export function isInRun(): boolean {
  return Boolean(process.env[RUN_VARIABLE]);
}

/** The API engine's shell sets only the run's variable, not an agent's. */
export function isAgentsShell(): boolean {
  return agentOfThisShell() !== undefined || isInRun();
}

/** Catches an agent's mistake, but does not stop a hostile program. `rule` is a sentence: "Only a person can …". */
export function requirePerson(rule: Text): void {
  if (!isAgentsShell()) return;
  const agent = agentOfThisShell();
  const cause = agent ? msg`This is ${agent.name}’s shell.` : msg`This is a run’s shell.`;
  const remedy = msg`Ask the user to do it in the editor, or in a terminal of their own.`;
  throw new BatonError('blocked', sentences(rule, cause, remedy));
}
