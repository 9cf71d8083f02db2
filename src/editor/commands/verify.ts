// Verifying features, editing their commands, and showing their receipts.
import { t } from '@vscode/l10n';
import { BatonError } from '../../base/errors';
import { localize } from '../../base/localize';
import { clip } from '../../base/text';
import { cannotFail } from '../../evidence/cannot-fail';
import { changeCommand, containsSecret, SECRET_IN_COMMAND } from '../../evidence/list-update';
import { describeReceipt, type JudgedFeature } from '../../evidence/receipts';
import { confirmFeature, listFeatures, verifyFeature, type Verification } from '../../evidence/verify';
import { proposeCommandsPrompt } from '../../handoff/prompts';
import { readLog } from '../../journal/logs';
import { findByRef } from '../../notes/features/feature';
import { readStateFiles } from '../../notes/state-files';
import { withoutIcons } from '../escape';
import type { Folder } from '../folder';
import { commandAction, notify, showSuccess } from '../notify';
import type { Command } from '../services';
import { receiptText, verificationStyle } from '../sidebar/feature-rows';
import type { Target } from '../sidebar/row';
import { batonCommand, copyForAgent } from './agent-prompt';
import { chooseFolder, chooseProject } from './choose';
import { askText, pick } from './input';
import { requireSaved } from './preconditions';
import { withOutput } from './progress';

export const verifyChosenFeature: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  // The walkthrough runs this command even in a project without features.
  const { status } = folder;
  if (status && (status.sources.features.file === undefined || status.features?.items.length === 0)) {
    notify('info', t('There are no features yet. Your agent can expand a goal into them.'), {
      [t('Copy Prompt…')]: commandAction('baton.expandGoal', { folder: folder.key }),
    });
    return;
  }
  await requireSaved(folder);
  const project = await folder.open();
  const feature = await chooseFeature(await listFeatures(project), target);
  const command = feature.command ?? (await askCommand(feature));
  if (command === undefined) {
    await confirmByHand(services, targetOf(folder, feature));
    return;
  }
  await runVerification(folder, feature, command);
};

async function runVerification(folder: Folder, feature: JudgedFeature, command: string): Promise<void> {
  const project = await folder.open();
  const verification = await withOutput(t('Verifying {0}', clip(feature.title, 80)), (watching) =>
    verifyFeature(project, feature, { ...watching, command }),
  );
  if (verification) announce(folder, feature, verification);
}

/** Undefined if the user would rather walk through the steps. */
async function askCommand(feature: JudgedFeature): Promise<string | undefined> {
  const { byCommand } = await pick(
    [
      {
        label: `$(terminal) ${t('Run a Command…')}`,
        detail: t('A command that fails when the feature is broken. It is saved in the list.'),
        byCommand: true,
      },
      {
        label: `$(person) ${t('Walk Through the Steps')}`,
        detail: t('Try it yourself. It is shown as confirmed by hand.'),
        byCommand: false,
      },
    ],
    { title: withoutIcons(t('Verify {0}', feature.title)), placeHolder: t('This feature has no command yet') },
  );
  return byCommand ? typeCommand(feature) : undefined;
}

function typeCommand(
  { title, command }: JudgedFeature,
  validate?: (text: string) => string | undefined,
): Promise<string> {
  return askText({
    title: withoutIcons(t('Verify {0}', title)),
    prompt: t('A shell command that exits 0 only if the feature works'),
    value: command ?? undefined,
    validateInput: (text) =>
      cannotFail(text)
        ? t('Type a command that can fail. This one would pass whatever the code does.')
        : validate?.(text.trim()),
  });
}

export const verifyAll: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  if ((await listFeatures(await folder.open())).some(({ command }) => command !== null)) {
    await services.tests.runAll(folder);
  } else {
    notify('info', t('No feature has a command yet.'), {
      [t('Have the Agent Propose Commands')]: commandAction('baton.proposeCommands', { folder: folder.key }),
    });
  }
};

export const confirmByHand: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  const feature = await chooseFeature(await listFeatures(project), target);
  const steps = feature.steps.length > 0 ? feature.steps : [feature.title];
  let failedStep: string | undefined;
  for (const [index, step] of steps.entries()) {
    const { works } = await pick(
      [
        { label: `$(check) ${t('That worked')}`, detail: withoutIcons(step), works: true },
        { label: `$(close) ${t('That did not work')}`, works: false },
      ],
      { title: withoutIcons(t('{0}: step {1} of {2}', feature.title, index + 1, steps.length)), placeHolder: step },
    );
    if (works) continue;
    failedStep = step;
    break;
  }
  await requireSaved(folder);
  announce(folder, feature, await confirmFeature(project, feature, failedStep));
};

/** The document updates with the status, so that it never shows a receipt as current after the code has changed. */
export const showReceipt: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const withReceipt = (): JudgedFeature[] => folder.status?.features?.items.filter(({ receipt }) => receipt) ?? [];
  const { id, key } = await chooseFeature(withReceipt(), target);
  await services.documents.show(`Receipt ${id.replace(/[\\/]/g, '-')}.log`, async () => {
    const feature = withReceipt().find((candidate) => candidate.key === key);
    if (!folder.status || !feature?.receipt) {
      return t('Feature {0} has changed, so this receipt no longer applies.', id);
    }
    const output = await readLog(folder.status.project, feature.receipt.log);
    return `${receiptText(feature, feature.receipt)}\n\n${localize(output)}`;
  });
};

export const proposeCommands: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  const prompt = proposeCommandsPrompt(await readStateFiles(project), await batonCommand(services, project));
  await copyForAgent(services, prompt, t('The prompt is copied. Paste it into your agent.'));
};

async function chooseFeature(features: readonly JudgedFeature[], { id, text, line }: Target): Promise<JudgedFeature> {
  const found = findByRef(features, { id: id ?? '', title: text ?? '', line });
  if (found) return found;
  if (id !== undefined) {
    throw new BatonError('usage', t('Feature {0} has been reworded or removed from the list.', id));
  }
  if (features.length === 0) throw new BatonError('usage', t('There is no feature to choose.'));
  const items = features.map((feature) => ({
    label: withoutIcons(`${feature.id}: ${feature.title}`),
    description: feature.receipt ? undefined : verificationStyle(feature).shortLabel,
    feature,
  }));
  return (await pick(items, { placeHolder: t('Which feature?') })).feature;
}

function targetOf(folder: Folder, { id, title, line }: JudgedFeature): Target {
  return { folder: folder.key, id, text: title, line };
}

function announce(folder: Folder, feature: JudgedFeature, { receipt, unmarked, unlisted }: Verification): void {
  const remarks = [unmarked, unlisted].flatMap((remark) => (remark === undefined ? [] : localize(remark)));
  const message = [`${clip(feature.title, 80)}: ${localize(describeReceipt(receipt))}.`, ...remarks].join(' ');
  const target = targetOf(folder, feature);
  if (receipt.outcome !== 'failed' && remarks.length === 0) showSuccess(message);
  else notify('warning', message, { [t('Show Receipt')]: commandAction('baton.showReceipt', target) });
}

/** Runs the new command immediately, because the old command's receipts do not apply to it. */
export const editCommand: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  const feature = await chooseFeature(await listFeatures(project), target);
  const command = await typeCommand(feature, (text) =>
    feature.verify !== null && text !== feature.verify && containsSecret(text)
      ? localize(SECRET_IN_COMMAND)
      : undefined,
  );
  await requireSaved(folder);
  await runVerification(folder, await changeCommand(project, feature, command), command);
};
