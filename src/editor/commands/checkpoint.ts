// Checkpoints and snapshots.
import { t } from '@vscode/l10n';
import { listSome } from '../../base/text';
import { takeSnapshot } from '../../evidence/snapshots';
import { shortId } from '../../git/history';
import { requireRepository, type Project } from '../../git/project';
import { proposeChanges } from '../../handoff/changes';
import { createCheckpoint } from '../../handoff/checkpoint';
import type { Sessions } from '../../handoff/choose-session';
import { readWorker } from '../../handoff/session-work';
import { readStatus } from '../../handoff/status';
import { withoutIcons } from '../escape';
import { fromCore } from '../language/core-words';
import { mention, notify } from '../notify';
import type { Command } from '../services';
import { chooseFolder, chooseProject } from './choose';
import { askText, pickMany } from './input';
import { requireSaved } from './preconditions';
import { inStatusBar } from './progress';
import { describeLeftOut } from './skipped';

export const checkpoint: Command = async (services, target) => {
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
      : t('Committed {0} as {1}.', listSome(made.files, 5), shortId(made.id)),
    describeLeftOut(made),
  );
};

/** Of the changes that are not the session's work, those that the user wants in the commit. */
async function chooseOthers(project: Project, { session, sessions }: Sessions, title: string): Promise<string[]> {
  if (!session) return [];
  const worker = await readWorker(project, session);
  const { changes } = await proposeChanges(await readStatus(project), worker, sessions, {});
  const items = changes.flatMap(({ path, leftOut }) =>
    leftOut === undefined ? [] : { label: withoutIcons(path), description: withoutIcons(fromCore(leftOut)), path },
  );
  if (items.length === 0) return [];
  const placeHolder = t('These are not the session’s work. Tick any to commit too.');
  return (await pickMany(items, { title, placeHolder })).map(({ path }) => path);
}

export const snapshot: Command = async (services, target) => {
  const { isNew, label, skipped } = await takeSnapshot(await chooseProject(services, target), t('Snapshot'), {
    kept: 'named',
  });
  announce(
    isNew ? t('The snapshot is saved.') : t('The snapshot “{0}” holds these files already.', fromCore(label)),
    describeLeftOut({ skipped }),
  );
};

function announce(message: string, leftOut: string): void {
  if (leftOut) notify('info', `${message} ${leftOut}`);
  else mention(message);
}
