// Connect Agent, Disconnect Agent, and the check of a connection.
import { t } from '@vscode/l10n';
import type * as vscode from 'vscode';
import type { Connector } from '../../adapters/connector';
import { hasHooks } from '../../agent/connect/connections';
import { describeGrant, describeOthers, describeUntouched, describeWrites } from '../../agent/connect/describe';
import { readGrant } from '../../agent/connect/grant';
import { isChange, planDisconnect } from '../../agent/connect/plan';
import { describeActivePlugin } from '../../agent/connect/plugin';
import { rankConnectors } from '../../agent/connect/seen';
import {
  applyEverywhere,
  planConnectEverywhere,
  planDisconnectEverywhere,
  type RepositoryPlan,
} from '../../agent/connect/worktrees';
import { describeFinding, diagnoseProject } from '../../agent/doctor';
import { BatonError } from '../../base/errors';
import { localize } from '../../base/localize';
import { msg, sentences, type Text } from '../../base/message';
import type { Project } from '../../git/project';
import { changedLines } from '../../handoff/merge';
import type { Folder } from '../folder';
import { commandAction, notify, showSuccess } from '../notify';
import type { Command } from '../services';
import { chooseFolder } from './choose';
import { agreeTo, describeRelay, diffSection } from './consent';
import { pick } from './input';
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
  const plain = await planConnectEverywhere(project, connector, { relay: false });
  const { name } = connector;
  const untouched = describeUntouched(plain).map(localize);
  const relay = await planWithRelay(project, plain);
  const relayed = 'plan' in relay ? relay.plan : undefined;

  const preview = [
    `# ${t('Connect {0}', name)}`,
    '',
    ...(untouched.length > 0 ? [`## ${t('What it does not change')}`, '', ...untouched, ''] : []),
    `## ${t('What it allows')}`,
    '',
    ...describeGrant(plain).map(localize),
    '',
    `## ${t('Relay')}`,
    '',
    ...('plan' in relay ? describeRelay(connector) : [localize(relay.obstacle)]),
    '',
    ...diffSection(t('What it writes'), [...describeWrites(plain), ...describeOthers(plain)]),
    ...diffSection(t('What the relay also writes'), relayed ? writesBeyond(plain, relayed) : []),
  ];
  const choice = (
    label: string,
    plan: RepositoryPlan,
    detail?: string,
  ): vscode.QuickPickItem & { plan: RepositoryPlan } => ({
    label,
    description: t(
      'Files to write: {0}. Commands to allow: {1}.',
      plan.steps.filter(isChange).length,
      plan.grant.allowed.length,
    ),
    detail,
    plan,
  });
  // Enter leaves the relay as it is.
  const isOn = (await readGrant(project)).relay.includes(connector.id);
  const choices = [
    choice(`$(plug) ${isOn && relayed ? t('Connect without Relay') : t('Connect')}`, plain),
    ...(relayed
      ? [
          choice(
            `$(sync) ${t('Connect with Relay')}`,
            relayed,
            t('After a handoff, it goes on in a fresh context by itself.'),
          ),
        ]
      : []),
  ];
  const question = t('Connect {0}, as shown below?', name);
  const { plan } = await agreeTo(services, PREVIEW, preview, question, isOn ? choices.toReversed() : choices);
  await requireSaved(folder, filesOf(plan.steps));
  await services.cli;
  await applyEverywhere(project, plan);
  announceConnected(folder, plan, t('{0} is connected.', name));
};

/** A setting that rules the relay out must not keep the user from connecting without it. */
async function planWithRelay(
  project: Project,
  { connector }: RepositoryPlan,
): Promise<{ plan: RepositoryPlan } | { obstacle: Text }> {
  try {
    return { plan: await planConnectEverywhere(project, connector, { relay: true }) };
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    return { obstacle: error.text };
  }
}

/** The lines that `plan` writes and `base` does not. */
function writesBeyond(base: RepositoryPlan, plan: RepositoryPlan): Text[] {
  return plan.steps.flatMap((step) => {
    const before = base.steps.find(({ file }) => file === step.file)?.text;
    if (before === undefined) return describeWrites({ ...plan, steps: [step] });
    const lines = changedLines(before, step.text ?? '');
    return lines.length > 0 ? [msg`${step.file}: changed`, ...lines, ''] : [];
  });
}

/** One message, with what the user must still do in the agent. */
export function announceConnected(folder: Folder, plan: RepositoryPlan, lead: string): void {
  const nextStep = hasHooks({ ...plan, missing: [] }) ? [plan.connector.nextStep] : [];
  notify('info', [lead, ...nextStep, ...describeUntouched(plan)].map(localize).join(' '), {
    [t('Check Connection')]: commandAction('baton.doctor', { folder: folder.key }),
  });
}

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
