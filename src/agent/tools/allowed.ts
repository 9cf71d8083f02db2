import { BatonError } from '../../base/errors';
import { shellQuote } from '../../base/shell';
import type { Project } from '../../git/project';
import { batonInShell } from '../baton-command';
import { isAllowed } from '../connect/grant';

/**
 * An agent can edit the file that names a command, and a tool runs with no prompt and outside any sandbox. So any other
 * command than the user has seen goes back to the agent's shell. `instead` is the rest of that command line.
 */
export async function requireAllowed(project: Project, command: string, instead: readonly string[]): Promise<void> {
  if (await isAllowed(project, command)) return;
  throw new BatonError(
    'blocked',
    `The user has not allowed Baton’s tools to run \`${command}\`, so nothing was done. Run this in your shell instead:\n${batonInShell()} ${instead.map(shellQuote).join(' ')}`,
  );
}
