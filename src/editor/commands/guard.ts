// Resolving what the guard reports.
import { t } from '@vscode/l10n';
import { localize } from '../../base/localize';
import { atMost, multiline } from '../../base/message';
import { auditHistory, describeAudit } from '../../evidence/guard/history';
import { repairList } from '../../evidence/guard/repair';
import { withdrawRetirement } from '../../evidence/guard/retire';
import { shortId } from '../../git/history';
import { acceptList, acceptSubject } from '../../handoff/accept';
import { defaultName } from '../../notes/file-names';
import type { Folder } from '../folder';
import { showSuccess } from '../notify';
import type { Command } from '../services';
import type { Target } from '../sidebar/row';
import { chooseFolder, chooseItem } from './choose';
import { askText, confirmModal } from './input';
import { requireSaved, stateFiles } from './preconditions';
import { inView } from './progress';

export const repairFeatureList: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  await requireSaved(folder, stateFiles(folder, 'features'));
  const guard = await repairList(await folder.open());
  showSuccess(guard?.snapshot ? t('{0} is repaired.', guard.file) : t('There is nothing to repair.'));
};

export const acceptListChanges: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  await requireSaved(folder, stateFiles(folder, 'features'));
  await folder.reload();
  const { file = '', violations = [], isRecorded = false } = folder.status?.guard ?? {};
  let subject: string | undefined;
  if (violations.length > 0) {
    const messages = violations.map(({ message }) => message);
    const [effect, button] = isRecorded
      ? [t('Baton compares with this list from now on. No commit is made.'), t('Accept')]
      : [t('Baton commits the list, and compares with it from now on.'), t('Accept and Commit')];
    await confirmModal(t('Accept these changes to {0}?', file), [multiline(atMost(messages, 8)), effect], button);
    if (!isRecorded) subject = await askSubject(folder);
  }
  const id = (await acceptList(await folder.open(), { subject, only: 'violations' }))?.id;
  if (!id) showSuccess(t('There is nothing to accept.'));
  else showSuccess(isRecorded ? t('The changes are accepted.') : t('Accepted in commit {0}.', shortId(id)));
};

function askSubject({ status }: Folder): Promise<string> {
  return askText({
    title: t('Accept and Commit'),
    prompt: t('Why did the list change? This is the commit’s subject.'),
    value: acceptSubject(status),
  });
}

async function chooseRetirement(folder: Folder, { id }: Target): Promise<string> {
  await folder.reload();
  const { feature } = await chooseItem(
    folder.status?.guard?.retirements ?? [],
    id,
    (proposal) => ({ id: proposal.feature, label: `${proposal.title}: ${proposal.why}` }),
    t('No retirement is proposed.'),
  );
  return feature;
}

/** Needs no confirmation, because the row already shows the feature and the reason. */
export const acceptRetirement: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  await requireSaved(folder, stateFiles(folder, 'features'));
  const feature = await chooseRetirement(folder, target);
  await acceptList(await folder.open(), { only: { feature } });
  showSuccess(t('Feature {0} is set aside.', feature));
};

export const declineRetirement: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  await withdrawRetirement(await folder.open(), await chooseRetirement(folder, target));
};

export const showAudit: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const file = folder.status?.guard?.file ?? defaultName('features');
  const found = await inView('features', auditHistory(await folder.open(), file));
  await services.documents.show('Audit.md', describeAudit(file, found).map(localize).join('\n'));
};
