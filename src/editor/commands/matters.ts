// Answering questions, and the other commands on what waits.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { BatonError } from '../../base/errors';
import { oneLine, visibly } from '../../base/text';
import type { Project } from '../../git/project';
import { readJournal } from '../../journal/journal';
import { deliver as deliverFile, withdraw } from '../../work/deliverables';
import {
  answerQuestion,
  listMatters,
  openMatter,
  resolveMatter,
  saveAsDecision,
  type Matter,
} from '../../work/matters';
import { allowPolling as allow, isPolled } from '../../work/polling';
import { withoutIcons, withoutLinks } from '../escape';
import { fromCore } from '../language/core-words';
import { mention, notify, runs } from '../notify';
import type { Command } from '../services';
import type { Target } from '../sidebar/row';
import { chooseFolder, chooseItem, chooseProject } from './choose';
import { askText, confirmModal, pick } from './input';
import { requireSaved, stateFiles } from './preconditions';

export const answer: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  // A notification outlives its question, which may have been answered elsewhere.
  const question = await chooseMatter(
    project,
    target,
    ({ kind, closed }) => kind === 'question' && !closed,
    t('No such question is open.'),
  );
  if (question.isApproval) {
    // Only a dialog shows all of a long command.
    const buttons = question.options.map(fromCore);
    const choice = await confirmModal(t('The run waits for your approval.'), [question.text], ...buttons);
    await answerQuestion(project, question.id, question.options[buttons.indexOf(choice)] ?? choice);
    return;
  }
  const { id } = await answerQuestion(project, question.id, target.text ?? (await askAnswer(question)));
  notify('info', t('Answered. The agent gets it at its next hook, or in its next brief.'), {
    [t('Save as Decision…')]: runs('baton.saveAnswer', { folder: folder.key, id }),
    ...(folder.status?.run?.state === 'waiting-for-user' && {
      [t('Resume Run')]: runs('baton.resumeRun', { folder: folder.key }),
    }),
  });
};

async function askAnswer({ text, options }: Matter): Promise<string> {
  const own = { label: `$(edit) ${t('Another Answer…')}`, option: undefined };
  const choices = options.map((option) => ({ label: withoutIcons(oneLine(fromCore(option))), option }));
  const title = withoutIcons(oneLine(fromCore(text)));
  const chosen = choices.length > 0 ? (await pick([...choices, own], { title, placeHolder: title })).option : undefined;
  return chosen ?? askText({ title: t('Answer'), prompt: withoutLinks(title) });
}

export const saveAnswer: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  const question = await chooseMatter(
    project,
    target,
    ({ kind, closed }) => kind === 'question' && Boolean(closed?.answer),
    t('No question has been answered.'),
  );
  const why = await askText({ title: t('Save as Decision'), prompt: t('Why? Optional.'), optional: true });
  await requireSaved(folder, stateFiles(folder, 'decisions', 'progress'));
  mention(t('Recorded in {0}', (await saveAsDecision(project, question, why)).file));
};

export function record(kind: 'wait' | 'block'): Command {
  return async (services, target) => {
    const folder = await chooseFolder(services, target);
    const text = await askText({ prompt: kind === 'wait' ? t('Which result is awaited?') : t('What is missing?') });
    await openMatter(await folder.open(), { kind, text });
  };
}

export const resolve: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  if (target.id !== undefined && (await withdraw(project, target.id))) return;
  const { id } = await chooseMatter(project, target, ({ closed }) => !closed, t('No question, wait or block is open.'));
  await resolveMatter(project, id, { by: 'person', answer: null });
};

export const allowPolling: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  const isAsking = (wait: Matter): boolean => wait.until !== null && !wait.closed && !isPolled(project, wait);
  const wait = await chooseMatter(project, target, isAsking, t('No wait has a command to allow.'));
  await confirmModal(
    t('Poll this command until it succeeds?'),
    [visibly(wait.until ?? ''), t('It runs with your rights, again and again, to wait for: {0}', oneLine(wait.text))],
    t('Allow'),
  );
  await allow(project, wait);
};

export const deliver: Command = async ({ workspace }) => {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const uri = input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom ? input.uri : undefined;
  const key = uri && vscode.workspace.getWorkspaceFolder(uri)?.uri.toString();
  const folder = workspace.folders.find((open) => open.key === key);
  if (!uri || !folder) throw new BatonError('usage', t('Open the project’s file that is the result first.'));
  const title = await askText({ title: t('Mark as Deliverable'), prompt: t('What is it?') });
  const { draft } = await pick(
    [
      { label: t('Final'), draft: false },
      { label: t('Draft'), draft: true },
    ],
    { title },
  );
  await requireSaved(folder, [uri.fsPath]);
  await deliverFile(await folder.open(), uri.fsPath, title, draft);
};

async function chooseMatter(
  project: Project,
  { id }: Target,
  test: (matter: Matter) => boolean,
  none: string,
): Promise<Matter> {
  const matters = listMatters(await readJournal(project)).filter(test);
  return chooseItem(matters, id, (matter) => ({ id: matter.id, label: matter.text }), none);
}
