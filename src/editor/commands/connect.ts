// Connect Agent, Disconnect Agent, and the check of a connection.
import { t } from '@vscode/l10n';
import type { Connector } from '../../adapters/connector';
import { hasHooks } from '../../agent/connect/connections';
import { describeGrant, describeOthers, describeUntouched, describeWrites } from '../../agent/connect/describe';
import { isChange, planDisconnect } from '../../agent/connect/plan';
import { describeActivePlugin } from '../../agent/connect/plugin';
import { rankConnectors } from '../../agent/connect/seen';
import { applyEverywhere, planConnectEverywhere, planDisconnectEverywhere } from '../../agent/connect/worktrees';
import { describeFinding, diagnoseProject } from '../../agent/doctor';
import { BatonError } from '../../base/errors';
import { localize } from '../../base/localize';
import { sentences } from '../../base/message';
import { closeTabs } from '../documents';
import { commandAction, notify, showSuccess } from '../notify';
import type { Command } from '../services';
import { chooseFolder } from './choose';
import { Cancelled, pick } from './input';
import { filesOf, requireSaved } from './preconditions';

const PREVIEW = 'Connect Agent.md';

export const connectAgent: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const { seen, others } = rankConnectors((await folder.open()).root, services.meter.sessionsOf(folder));
  const connectors = [...seen, ...others];
  const connector =
    connectors.find(({ id }) => id === target.id) ?? (await chooseConnector(connectors, t('Connect Agent'), seen));
  const connectorFiles = connector.files.map(({ name }) => name);
  await requireSaved(folder, connectorFiles);
  const project = await folder.open();
  const plan = await planConnectEverywhere(project, connector);
  const { name } = connector;
  const untouched = describeUntouched(plan).map(localize);

  // Use a document, because a modal dialog would keep the user from scrolling through what they agree to.
  const preview = [
    `# ${t('Connect {0}', name)}`,
    '',
    ...(untouched.length > 0 ? [`## ${t('What it does not change')}`, '', ...untouched, ''] : []),
    `## ${t('What it allows')}`,
    '',
    ...describeGrant(plan).map(localize),
    '',
    `## ${t('What it writes')}`,
    '',
    '```diff',
    ...[...describeWrites(plan), ...describeOthers(plan)].map(localize),
    '```',
  ];
  await services.documents.show(PREVIEW, preview.join('\n'));
  try {
    const detail = t(
      'Files to write: {0}. Commands to allow: {1}.',
      plan.steps.filter(isChange).length,
      plan.grant.allowed.length,
    );
    const { agrees } = await pick(
      [
        { label: `$(plug) ${t('Connect')}`, description: detail, agrees: true },
        { label: `$(close) ${t('Cancel')}`, agrees: false },
      ],
      { placeHolder: t('Connect {0}, as shown below?', name) },
    );
    if (!agrees) throw new Cancelled();
  } finally {
    await closeTabs(PREVIEW);
  }
  await requireSaved(folder, filesOf(plan.steps));
  await services.cli;
  await applyEverywhere(project, plan);
  const nextStep = hasHooks({ ...plan, missing: [] }) ? [localize(plan.connector.nextStep)] : [];
  notify('info', [t('{0} is connected.', name), ...nextStep, ...untouched].join(' '), {
    [t('Check Connection')]: commandAction('baton.doctor', { folder: folder.key }),
  });
};

export const disconnectAgent: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  await folder.reload();
  const [first, ...others] = folder.connections
    .filter(({ isConnected }) => isConnected)
    .map(({ connector }) => connector);
  if (!first) throw new BatonError('usage', t('No agent is connected to {0}.', folder.name));
  const connector = others.length === 0 ? first : await chooseConnector([first, ...others], t('Disconnect Agent'));
  const project = await folder.open();
  await requireSaved(folder, filesOf((await planDisconnect(project, connector)).steps));
  const plan = await planDisconnectEverywhere(project, connector);
  await applyEverywhere(project, plan);
  const remarks = [
    ...(plan.staysIn.length > 0 ? describeOthers(plan) : []),
    ...describeActivePlugin(connector, project.root),
  ];
  if (remarks.length > 0) notify('info', localize(sentences(...remarks)));
  else showSuccess(t('{0} is disconnected.', connector.name));
};

export const checkConnection: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  await services.documents.show('Agent Connection.md', async () =>
    (await diagnoseProject(await folder.open())).findings.map(describeFinding).map(localize).join('\n'),
  );
};

async function chooseConnector(
  connectors: readonly Connector[],
  title: string,
  seen: readonly Connector[] = [],
): Promise<Connector> {
  const items = connectors.map((connector) => ({
    label: connector.name,
    description: seen.includes(connector) ? t('seen in this project') : undefined,
    connector,
  }));
  return (await pick(items, { title, placeHolder: t('Which agent?') })).connector;
}
