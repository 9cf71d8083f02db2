// Checkpoints and snapshots.
import { t } from '@vscode/l10n';
import { takeSnapshot } from '../../evidence/snapshots';
import { shortId } from '../../git/history';
import { requireRepository } from '../../git/project';
import type { Skipped } from '../../git/screen';
import { createCheckpoint } from '../../handoff/checkpoint';
import { fromCore } from '../language/core-words';
import { mention, notify } from '../notify';
import { chooseFolder, chooseProject } from './choose';
import { askText } from './input';
import { requireSaved } from './preconditions';
import { inStatusBar } from './progress';
import type { Command } from './table';
import { listSkipped } from './skipped';

export const checkpoint: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  requireRepository(project);
  const title = t('Create Checkpoint');
  const subject = await askText({ title, prompt: t('What changed? This is the commit’s subject.') });
  const why = await askText({ title, prompt: t('Why? Optional.'), optional: true });
  await requireSaved(folder);
  const { id, skipped } = await inStatusBar(t('Committing'), createCheckpoint(project, { subject, why }));
  announce(id === null ? t('There is nothing to commit.') : t('Committed {0}.', shortId(id)), skipped);
};

export const snapshot: Command = async (services, target) => {
  const { isNew, label, skipped } = await takeSnapshot(await chooseProject(services, target), t('Snapshot'));
  announce(
    isNew ? t('The snapshot is saved.') : t('The snapshot “{0}” holds these files already.', fromCore(label)),
    skipped,
  );
};

function announce(message: string, skipped: readonly Skipped[]): void {
  if (skipped.length === 0) mention(message);
  else notify('info', `${message} ${t('Left out: {0}.', listSkipped(skipped))}`);
}
