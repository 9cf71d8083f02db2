// A person changes the command that verifies a feature.
import { changeCommand, WOULD_LEAK } from '../../evidence/change-command';
import { holdsSecret } from '../../evidence/list-update';
import { listFeatures } from '../../evidence/verify';
import { fromCore } from '../language/core-words';
import type { Command } from '../services';
import { chooseFolder } from './choose';
import { requireSaved } from './preconditions';
import { chooseFeature, runVerification, typeCommand } from './verify';

/** The new command runs at once, since the old one's receipts say nothing about it. */
export const editCommand: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  const feature = await chooseFeature(await listFeatures(project), target);
  const command = await typeCommand(feature, (text) =>
    feature.verify !== null && text !== feature.verify && holdsSecret(text) ? fromCore(WOULD_LEAK) : undefined,
  );
  await requireSaved(folder);
  await runVerification(folder, await changeCommand(project, feature, command), command);
};
