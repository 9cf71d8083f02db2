import { fill } from '../base/text';
import type { Project } from '../git/project';
import { handoffFields } from '../handoff/prompts';
import type { StateFiles } from '../notes/state-files';
import template from './prompts/handoff-steps.md';

/** `baton` is shell text that runs Baton. In a run there is no user to ask for `/clear`. */
export function handoffSteps(
  project: Project,
  state: StateFiles,
  session: string,
  baton: string,
  inRun: boolean,
): string {
  const ending = inRun ? 'End your turn.' : 'End your turn by asking the user to run /clear.';
  return fill(template, { ...handoffFields(project, state, session), baton, ending });
}
