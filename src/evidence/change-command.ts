// A person gives a feature another command. The guard takes that as meant, where an agent's edit is a violation.
import { BatonError } from '../base/errors';
import type { Project } from '../git/project';
import { readStateFiles } from '../notes/state-files';
import { recordCommands } from '../notes/write';
import { approveCommand } from './guard/record';
import { holdsSecret, whyUnwritable } from './list-update';
import type { JudgedFeature } from './receipts';

export const WOULD_LEAK = 'This would put a secret into the list. Have the command read it from the environment.';

/** Returns the feature as it is then. A command that the list cannot take is remembered once it has run. */
export async function changeCommand(project: Project, feature: JudgedFeature, command: string): Promise<JudgedFeature> {
  if (command === feature.verify) return feature;
  const obstacle = await whyUnwritable(project, await readStateFiles(project));
  if (feature.verify === null && (obstacle !== undefined || holdsSecret(command))) return feature;
  if (obstacle !== undefined) throw new BatonError('usage', `${obstacle}, so change the command there.`);
  if (holdsSecret(command)) throw new BatonError('usage', WOULD_LEAK);
  const left = await recordCommands(project, [{ feature, command }]);
  if (left.length > 0) return feature;
  await approveCommand(project, feature, command);
  return { ...feature, verify: command, command };
}
