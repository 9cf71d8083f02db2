// Approving, revoking and resolving actions. The editor never runs an action.
import { t } from '@vscode/l10n';
import { DAY_MS } from '../../base/duration';
import { localize } from '../../base/localize';
import type { Project } from '../../git/project';
import { readLog } from '../../journal/logs';
import type { Action } from '../../work/actions/action';
import { approveAction, readApprovalRequest, revokeApproval } from '../../work/actions/approval';
import { listActions, resolveAction } from '../../work/actions/ledger';
import { closeTabs } from '../documents';
import { withoutIcons } from '../escape';
import { notify, showSuccess } from '../notify';
import type { Command, Services } from '../services';
import type { Target } from '../sidebar/row';
import { chooseFolder, chooseItem, chooseProject } from './choose';
import { confirmModal, pick } from './input';
import { requireSaved } from './preconditions';

const HOUR_MS = DAY_MS / 24;

export const approveOrDeclineAction: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  const isAwaiting = ({ state }: Action): boolean => state === 'awaiting-approval';
  const { key } = await chooseAction(project, target, isAwaiting, t('No such action awaits approval.'));
  await requireSaved(folder);
  const proposal = await readApprovalRequest(project, key);
  const { action, code, change } = proposal;
  const [always, forAnHour, decline] = [t('Approve'), t('Approve for 1 Hour'), t('Decline')];
  const scope =
    code === null
      ? t('The approval applies to this exact command. Without git, it cannot be tied to a version of the code.')
      : t('The approval applies to this exact command, on the current code in {0}.', action.root);
  const details = [
    action.command?.text,
    action.command?.folder !== './' && t('In the folder {0}', action.command?.folder ?? ''),
    action.reason,
    change,
    scope,
  ];
  const choice = await confirmModal(t('Approve action {0}?', key), details, always, forAnHour, decline);
  if (choice === decline) {
    await revokeApproval(project, key);
    notify('info', t('Declined {0}. It will not run.', key));
    return;
  }
  await approveAction(project, proposal, choice === forAnHour ? HOUR_MS : undefined);
  notify('info', t('Approved {0}. It runs when the agent tries it again.', key));
};

export const revokeAction: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  const isApproved = ({ state, approval }: Action): boolean => approval !== null && state !== 'done';
  const { key } = await chooseAction(project, target, isApproved, t('No action has an approval.'));
  await revokeApproval(project, key);
  showSuccess(t('The approval of {0} is revoked.', key));
};

/** Opens the action's record first, because its output often shows how far the action got. */
export const settleAction: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  const isUnconfirmed = ({ state }: Action): boolean => state === 'unconfirmed';
  const action = await chooseAction(project, target, isUnconfirmed, t('No such action is unconfirmed.'));
  const name = await show(services, project, action);
  const { outcome } = await pick(
    [
      { label: `$(pass) ${t('It Happened')}`, description: t('it will not run again'), outcome: 'done' as const },
      {
        label: `$(debug-restart) ${t('It Did Not Happen')}`,
        description: t('it may run again'),
        outcome: 'not-done' as const,
      },
    ],
    { placeHolder: withoutIcons(t('Did {0} happen? Check its target before you answer.', action.key)) },
  ).finally(() => closeTabs(name));
  await resolveAction(project, action.key, outcome, action.event);
};

export const showAction: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  await show(services, project, await chooseAction(project, target, () => true, t('No action has been run here.')));
};

/** Returns the name of the document. */
async function show({ documents }: Services, project: Project, action: Action): Promise<string> {
  const { key, command, time, reason, stdout, stderr } = action;
  const name = `Action ${key.replace(/[\\/]/g, '-')}.log`;
  const heading = `${actionLabel(action)}, ${new Date(time).toLocaleString()}`;
  const output = localize(await readLog(project, stdout)) + localize(await readLog(project, stderr));
  await documents.show(name, [heading, localize(reason ?? ''), '', `$ ${command?.text ?? ''}`, output].join('\n'));
  return name;
}

function actionLabel({ key, state }: Action): string {
  const states = {
    'awaiting-approval': t('awaiting approval'),
    running: t('running'),
    unconfirmed: t('unconfirmed'),
    'not-done': t('not done'),
    done: t('done'),
  };
  return `${key}: ${states[state]}`;
}

async function chooseAction(
  project: Project,
  { id }: Target,
  test: (action: Action) => boolean,
  none: string,
): Promise<Action> {
  const actions = (await listActions(project)).actions.filter(test);
  return chooseItem(actions, id, (action) => ({ id: action.key, label: actionLabel(action) }), none);
}
