// Shows what a command is about to do, and lets a person stop it.
import { BatonError } from '../base/errors';
import type { Line } from '../base/lines';
import { report } from './output';
import { askYesOrNo, canAsk } from './person';

/** For lines that come before a command's result, where they would spoil its JSON. */
export function announce({ json }: { json?: true }, lines: readonly Line[]): void {
  if (!json) report({}, {}, lines);
}

export function asksFirst({ yes, json }: { yes?: true; json?: true }): boolean {
  return !yes && !json && canAsk();
}

export async function requireConsent(
  options: { yes?: true; json?: true },
  question: string,
  refusal: string,
): Promise<void> {
  if (asksFirst(options) && !(await askYesOrNo(question))) throw new BatonError('failed', refusal);
}
