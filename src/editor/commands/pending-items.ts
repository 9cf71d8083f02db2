// The commands for pending items and deliverables.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { BatonError } from '../../base/errors';
import { localize } from '../../base/localize';
import { english } from '../../base/message';
import { escapeInvisible, oneLine } from '../../base/text';
import type { Project } from '../../git/project';
import { readJournal } from '../../journal/journal';
import { addDeliverable, withdrawDeliverable } from '../../work/deliverables';
import {
  answerQuestion,
  listPendingItems,
  openPendingItem,
  resolvePendingItem,
  saveAsDecision,
  type PendingItem,
} from '../../work/pending-items';
import { allowPolling as allow, isPolled } from '../../work/polling';
import { withoutIcons, withoutLinks } from '../escape';
import { commandAction, notify, showSuccess } from '../notify';
import type { Command } from '../services';
import type { Target } from '../sidebar/row';
import { chooseFolder, chooseItem, chooseProject } from './choose';
import { askText, confirmModal, pick } from './input';
import { requireSaved, stateFiles } from './preconditions';

export const answerOpenQuestion: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  // The question may have been answered elsewhere while its notification was still shown.
  const isOpen = ({ kind, closed }: PendingItem): boolean => kind === 'question' && !closed;
  const question = await choosePendingItem(project, target, isOpen, t('No such question is open.'));
  if (question.isApproval) {
    // Only a dialog shows all of a long command.
    const buttons = question.options.map(localize);
    const choice = await confirmModal(t('The run is waiting for your approval.'), [question.text], ...buttons);
    await answerQuestion(project, question.id, english(question.options[buttons.indexOf(choice)] ?? choice));
    return;
  }
  const { id } = await answerQuestion(project, question.id, target.text ?? (await askAnswer(question)));
  notify('info', t('Answered. The agent gets it at its next hook, or in its next brief.'), {
    [t('Save as Decision…')]: commandAction('baton.saveAnswer', { folder: folder.key, id }),
    ...(folder.status?.run?.state === 'waiting-for-user' && {
      [t('Resume Run')]: commandAction('baton.resumeRun', { folder: folder.key }),
    }),
  });
};

async function askAnswer({ text, options }: PendingItem): Promise<string> {
  const own = { label: `$(edit) ${t('Another Answer…')}`, option: undefined };
  const choices = options.map((option) => ({
    label: withoutIcons(oneLine(localize(option))),
    option: english(option),
  }));
  const title = withoutIcons(oneLine(localize(text)));
  const chosen = choices.length > 0 ? (await pick([...choices, own], { title, placeHolder: title })).option : undefined;
  return chosen ?? askText({ title: t('Answer'), prompt: withoutLinks(title) });
}

export const saveAnswer: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  const isAnswered = ({ kind, closed }: PendingItem): boolean => kind === 'question' && Boolean(closed?.answer);
  const question = await choosePendingItem(project, target, isAnswered, t('No question has been answered.'));
  const why = await askText({ title: t('Save as Decision'), prompt: t('Why? Optional.'), optional: true });
  await requireSaved(folder, stateFiles(folder, 'decisions', 'progress'));
  showSuccess(t('Recorded in {0}', (await saveAsDecision(project, question, why)).file));
};

export function addPendingItem(kind: 'wait' | 'block'): Command {
  return async (services, target) => {
    const folder = await chooseFolder(services, target);
    const prompt = kind === 'wait' ? t('Which result are you waiting for?') : t('What is missing?');
    const text = await askText({ prompt });
    await openPendingItem(await folder.open(), { kind, text });
  };
}

export const resolveItem: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  if (target.id !== undefined && (await withdrawDeliverable(project, target.id))) return;
  const isOpen = ({ closed }: PendingItem): boolean => !closed;
  const { id } = await choosePendingItem(project, target, isOpen, t('No question, wait or block is open.'));
  await resolvePendingItem(project, id, { by: 'person', answer: null });
};

export const allowPolling: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  const needsPermission = (wait: PendingItem): boolean =>
    wait.until !== null && !wait.closed && !isPolled(project, wait);
  const wait = await choosePendingItem(project, target, needsPermission, t('No wait has a command to allow.'));
  const warning = t('It runs repeatedly, with your permissions, to wait for: {0}', oneLine(localize(wait.text)));
  await confirmModal(
    t('Poll this command until it succeeds?'),
    [escapeInvisible(wait.until ?? ''), warning],
    t('Allow'),
  );
  await allow(project, wait);
};

export const markDeliverable: Command = async ({ workspace }) => {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const uri = input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom ? input.uri : undefined;
  const key = uri && vscode.workspace.getWorkspaceFolder(uri)?.uri.toString();
  const folder = workspace.folders.find((open) => open.key === key);
  if (!uri || !folder) throw new BatonError('usage', t('Open a project file first to mark it as a deliverable.'));
  const title = await askText({ title: t('Mark as Deliverable'), prompt: t('What is it?') });
  const final = { label: t('Final'), draft: false };
  const { draft } = await pick([final, { label: t('Draft'), draft: true }], { title });
  await requireSaved(folder, [uri.fsPath]);
  await addDeliverable(await folder.open(), uri.fsPath, title, draft);
};

async function choosePendingItem(
  project: Project,
  { id }: Target,
  test: (item: PendingItem) => boolean,
  none: string,
): Promise<PendingItem> {
  const items = listPendingItems(await readJournal(project)).filter(test);
  return chooseItem(items, id, (item) => ({ id: item.id, label: localize(item.text) }), none);
}
