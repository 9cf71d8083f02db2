// A person's say on actions. The editor never runs one.
import { t } from '@vscode/l10n';
import { DAY_MS } from '../../base/duration';
import type { Project } from '../../git/project';
import { readLog } from '../../journal/logs';
import type { Action } from '../../work/actions/action';
import { approve, propose, revoke } from '../../work/actions/approval';
import { listActions } from '../../work/actions/ledger';
import { settle } from '../../work/actions/settle';
import { closeTabs } from '../close-tabs';
import { withoutIcons } from '../escape';
import { fromCore } from '../language/core-words';
import { mention, notify } from '../notify';
import type { Command, Services } from '../services';
import type { Target } from '../sidebar/row';
import { chooseFolder, chooseItem, chooseProject } from './choose';
import { confirmModal, pick } from './input';
import { requireSaved } from './preconditions';

const HOUR_MS = DAY_MS / 24;

export const approveAction: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  const { key } = await chooseAction(
    project,
    target,
    ({ state }) => state === 'awaiting-approval',
    t('No such action awaits approval.'),
  );
  await requireSaved(folder);
  const proposal = await propose(project, key);
  const { action, code, change } = proposal;
  const [always, forAnHour, decline] = [t('Approve'), t('Approve for 1 Hour'), t('Decline')];
  const scope =
    code === null
      ? t('The approval holds for this exact command. Without git, it cannot name the code.')
      : t('The approval holds for this exact command, on the code as it is now in {0}.', action.root);
  const choice = await confirmModal(
    t('Approve action {0}?', key),
    [
      action.command?.text,
      action.command?.folder !== './' && t('In the folder {0}', action.command?.folder ?? ''),
      fromCore(action.reason ?? ''),
      fromCore(change ?? ''),
      scope,
    ],
    always,
    forAnHour,
    decline,
  );
  if (choice === decline) {
    await revoke(project, key);
    notify('info', t('Declined {0}. It will not run.', key));
    return;
  }
  await approve(project, proposal, choice === forAnHour ? HOUR_MS : undefined);
  notify('info', t('Approved {0}. It runs when the agent tries it again.', key));
};

export const revokeAction: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  const { key } = await chooseAction(
    project,
    target,
    ({ state, approval }) => approval !== null && state !== 'done',
    t('No action has an approval.'),
  );
  await revoke(project, key);
  mention(t('The approval of {0} is revoked.', key));
};

/** Its record opens first, since the output often tells how far it came. */
export const settleAction: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  const action = await chooseAction(
    project,
    target,
    ({ state }) => state === 'unconfirmed',
    t('No such action is unconfirmed.'),
  );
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
    { placeHolder: withoutIcons(t('Did {0} happen? Look at its target before you say.', action.key)) },
  ).finally(() => closeTabs(name));
  await settle(project, action.key, outcome, action.event);
};

export const showAction: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  await show(services, project, await chooseAction(project, target, () => true, t('No action has been run here.')));
};

async function show(
  { documents }: Services,
  project: Project,
  { key, state, command, time, reason, stdout, stderr }: Action,
): Promise<string> {
  const name = `Action ${key.replace(/[\\/]/g, '-')}.log`;
  const heading = [
    `${key}: ${fromCore(state)}, ${new Date(time).toLocaleString()}`,
    fromCore(reason ?? ''),
    '',
    `$ ${command?.text ?? ''}`,
  ];
  await documents.show(
    name,
    [...heading, (await readLog(project, stdout)) + (await readLog(project, stderr))].join('\n'),
  );
  return name;
}

async function chooseAction(
  project: Project,
  { id }: Target,
  test: (action: Action) => boolean,
  none: string,
): Promise<Action> {
  const actions = (await listActions(project)).actions.filter(test);
  return chooseItem(actions, id, ({ key, state }) => ({ id: key, label: `${key}: ${fromCore(state)}` }), none);
}
