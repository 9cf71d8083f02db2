// Archiving long notes, and resolving their conflicts.
import { t } from '@vscode/l10n';
import { BatonError } from '../../base/errors';
import { archiveNotes } from '../../notes/archive';
import { keepBoth } from '../../notes/keep-both';
import { mention, notify, runs } from '../notify';
import type { Command } from '../services';
import { chooseFolder } from './choose';
import { requireSaved, stateFiles } from './preconditions';

export const archive: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  await requireSaved(folder, stateFiles(folder, 'progress'));
  const { file, archive: name, moved } = await archiveNotes(await folder.open());
  if (moved === 0) notify('info', t('{0} has nothing old to move.', file));
  else {
    notify('info', t('Old entries moved to {0}: {1}.', name, moved), {
      [t('Open Archive')]: runs('baton.open', { folder: folder.key, file: name }),
    });
  }
};

export const keepBothSides: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const chosen = (folder.status?.mergeable ?? []).filter(({ file }) => file === (target.file ?? file));
  if (chosen.length === 0) {
    throw new BatonError('usage', t('No state file has a conflict in which both sides only added entries.'));
  }
  await requireSaved(
    folder,
    chosen.map(({ file }) => file),
  );
  for (const { file, kind } of chosen) await keepBoth(await folder.open(), file, kind);
  mention(t('Both sides are kept. Stage the file to go on with the merge.'));
};
