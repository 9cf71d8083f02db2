// Creating checkpoints and snapshots, and pruning stored data.
import { t } from '@vscode/l10n';
import { ERASE_WARNING, eraseData } from '../../agent/erase';
import { DAY_MS } from '../../base/duration';
import { localize } from '../../base/localize';
import { listSome, msg, type Text } from '../../base/message';
import { takeSnapshot } from '../../evidence/snapshots';
import type { Checkpoint } from '../../git/checkpoint';
import { shortId } from '../../git/history';
import { requireRepository, type Project } from '../../git/project';
import type { SkippedFile } from '../../git/screen';
import { shortSnapshotId } from '../../git/snapshot';
import { proposeChanges } from '../../handoff/changes';
import { createCheckpoint } from '../../handoff/checkpoint';
import type { Sessions } from '../../sessions/choose-session';
import { readAuthor } from '../../sessions/session-work';
import { readStatus } from '../../status/status';
import { keptSnapshots, pruneKept, pruneOldData } from '../../work/prune';
import { withoutIcons } from '../escape';
import { notify, showSuccess } from '../notify';
import type { Command } from '../services';
import { whyKept } from '../sidebar/checkpoint-rows';
import { ago } from '../sidebar/row';
import { chooseFolder, chooseProject } from './choose';
import { askText, confirmModal, pickMany } from './input';
import { requireSaved } from './preconditions';
import { inStatusBar } from './progress';

export const commitCheckpoint: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  requireRepository(project);
  const title = t('Create Checkpoint');
  const subject = await askText({ title, prompt: t('What changed? This is the commit’s subject.') });
  const why = await askText({ title, prompt: t('Why? Optional.'), optional: true });
  await requireSaved(folder);
  const following = {
    session: services.meter.followedIn(folder)?.session,
    sessions: services.meter.sessionsOf(folder),
  };
  const include = await chooseOthers(project, following, title);
  const made = await inStatusBar(t('Committing'), createCheckpoint(project, { subject, why, include, ...following }));
  announce(
    made.id === null
      ? t('There is nothing to commit.')
      : t('Committed {0} as {1}.', listFiles(made.files), shortId(made.id)),
    describeLeftOut(made),
  );
};

/** Asks which of the changes that are not the session's work should also be committed. */
async function chooseOthers(project: Project, { session, sessions }: Sessions, title: string): Promise<string[]> {
  if (!session) return [];
  const worker = await readAuthor(project, session);
  const { changes } = await proposeChanges(await readStatus(project), worker, sessions, {});
  const items = changes.flatMap(({ path, leftOut }) =>
    leftOut === undefined ? [] : { label: withoutIcons(path), description: withoutIcons(localize(leftOut)), path },
  );
  if (items.length === 0) return [];
  const placeHolder = t('These are not the session’s work. Select any that you also want to commit.');
  return (await pickMany(items, { title, placeHolder })).map(({ path }) => path);
}

export const saveSnapshot: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  const { isNew, label, skipped } = await takeSnapshot(project, msg`Snapshot`, { kept: 'named' });
  announce(
    isNew ? t('The snapshot is saved.') : t('The snapshot “{0}” already contains these files.', localize(label)),
    describeLeftOut({ skipped }),
  );
};

function announce(message: string, leftOut: string): void {
  if (leftOut) notify('info', `${message} ${leftOut}`);
  else showSuccess(message);
}

export const pruneOld: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  const items = (await keptSnapshots(project, project.config.retentionDays * DAY_MS)).map((snapshot) => ({
    label: withoutIcons(localize(snapshot.label)),
    description: `${shortSnapshotId(snapshot.id)} · ${ago(snapshot.time)}`,
    detail: whyKept(snapshot),
    snapshot,
  }));
  const placeHolder = t('These old snapshots are kept. Select any to remove permanently.');
  const selected = items.length > 0 ? (await pickMany(items, { placeHolder })).map(({ snapshot }) => snapshot) : [];
  const { logs, snapshots } = await pruneOldData(project);
  await pruneKept(project, selected);
  showSuccess(t('Logs removed: {0}. Snapshots removed: {1}.', logs, snapshots + selected.length));
};

export const pruneAll: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const kept = (await keptSnapshots(await folder.open())).map(
    ({ id, label }) => msg`${shortSnapshotId(id)} (${label})`,
  );
  await confirmModal(
    t('Delete all of Baton’s private data for {0}?', folder.name),
    [ERASE_WARNING, kept.length > 0 && t('These kept snapshots are also deleted: {0}.', localize(listSome(kept, 20)))],
    t('Delete'),
  );
  await eraseData(await folder.open());
  showSuccess(t('Baton’s private data is deleted.'));
};

export function listFiles(files: readonly Text[]): string {
  return localize(listSome(files, 5));
}

export function listSkipped(skipped: readonly SkippedFile[]): string {
  return listFiles(skipped.map(({ path, reason }) => msg`${path} (${reason})`));
}

/** Describes what a commit left out. Empty if it left out nothing. */
export function describeLeftOut({ skipped, replaced }: Pick<Checkpoint, 'skipped' | 'replaced'>): string {
  return [
    skipped.length > 0 && t('Left out: {0}.', listSkipped(skipped)),
    replaced &&
      t(
        'The staged version of {0} differed from the file, and is kept in snapshot {1}.',
        listFiles(replaced.files),
        shortSnapshotId(replaced.snapshot),
      ),
  ]
    .filter(Boolean)
    .join(' ');
}
