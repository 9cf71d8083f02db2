import { t } from '@vscode/l10n';
import { eraseData, ERASES } from '../../agent/erase';
import { DAY_MS } from '../../base/duration';
import { listSome } from '../../base/text';
import { shortSnapshotId } from '../../git/snapshot';
import { keptSnapshots, prune, pruneKept } from '../../work/prune';
import { withoutIcons } from '../escape';
import { fromCore } from '../language/core-words';
import { mention } from '../notify';
import type { Command } from '../services';
import { whyKept } from '../sidebar/checkpoint-rows';
import { ago } from '../sidebar/row';
import { chooseFolder, chooseProject } from './choose';
import { confirmModal, pickMany } from './input';

export const pruneOld: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  const items = (await keptSnapshots(project, project.config.retentionDays * DAY_MS)).map((snapshot) => ({
    label: withoutIcons(fromCore(snapshot.label)),
    description: `${shortSnapshotId(snapshot.id)} · ${ago(snapshot.time)}`,
    detail: whyKept(snapshot),
    snapshot,
  }));
  const placeHolder = t('These old snapshots are kept. Tick any to remove for good.');
  const ticked = items.length > 0 ? await pickMany(items, { placeHolder }) : [];
  const { logs, snapshots } = await prune(project);
  await pruneKept(
    project,
    ticked.map(({ snapshot }) => snapshot),
  );
  mention(t('Logs removed: {0}. Snapshots removed: {1}.', logs, snapshots + ticked.length));
};

export const pruneAll: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const kept = (await keptSnapshots(await folder.open())).map(
    ({ id, label }) => `${shortSnapshotId(id)} (${fromCore(label)})`,
  );
  await confirmModal(
    t('Delete all of Baton’s private data for {0}?', folder.name),
    [fromCore(ERASES), kept.length > 0 && t('These kept snapshots go too: {0}.', listSome(kept, 20))],
    t('Delete'),
  );
  await eraseData(await folder.open());
  mention(t('Baton’s private data is deleted.'));
};
