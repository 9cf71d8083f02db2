import { t } from '@vscode/l10n';
import { eraseData, ERASES } from '../../agent/erase';
import { prune } from '../../work/prune';
import { fromCore } from '../language/core-words';
import { mention } from '../notify';
import { chooseFolder, chooseProject } from './choose';
import { confirmModal } from './input';
import type { Command } from './table';

export const pruneOld: Command = async (services, target) => {
  const { logs, snapshots } = await prune(await chooseProject(services, target));
  mention(t('Logs removed: {0}. Snapshots removed: {1}.', logs, snapshots));
};

export const pruneAll: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  await confirmModal(t('Delete all of Baton’s private data for {0}?', folder.name), [fromCore(ERASES)], t('Delete'));
  await eraseData(await folder.open());
  mention(t('Baton’s private data is deleted.'));
};
