import { shellQuote } from '../base/shell';
import { fill } from '../base/text';
import { fileNames } from '../handoff/prompts';
import type { StateFiles } from '../notes/state-files';
import template from './prompts/handoff-steps.md';

/** `baton` is shell text that runs Baton. In a run there is no user to ask for `/clear`. */
export function handoffSteps(state: StateFiles, session: string, baton: string, inRun: boolean): string {
  const ending = inRun ? 'End your turn.' : 'End your turn by asking the user to run /clear.';
  return fill(template, { ...fileNames(state), baton, session: shellQuote(session), ending });
}
