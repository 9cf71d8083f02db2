// What only a person may do, and asking them. This catches an agent's mistake; it does not stop a hostile program.
import { createInterface } from 'node:readline/promises';
import { isInRun } from '../agent/in-run';
import { BatonError } from '../base/errors';
import { agentOfThisShell } from '../context/agents';
import { printable } from './output';

/** `what` completes "Only a person can …". */
export function requirePerson(what: string): void {
  const owner = agentOfThisShell()?.name ?? (isInRun() ? 'a run' : undefined);
  if (owner) {
    throw new BatonError(
      'blocked',
      `Only a person can ${what}, and this is ${owner}’s shell. Ask the user to do it in the editor, or in a terminal of their own.`,
    );
  }
}

export function isAgent(): boolean {
  return agentOfThisShell() !== undefined || isInRun();
}

export function canAsk(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY && !agentOfThisShell();
}

/** Undefined for any answer but yes or no. */
export async function askYesOrNo(question: string): Promise<boolean | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    const answer = (await terminal.question(printable(`${question} [y/n] `)).catch(() => '')).trim();
    return /^(?:y|yes)$/i.test(answer) ? true : /^no?$/i.test(answer) ? false : undefined;
  } finally {
    terminal.close();
  }
}
