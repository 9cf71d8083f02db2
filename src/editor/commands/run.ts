// Steering a run, and taking over its work.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { haltRun, tellRun } from '../../run/control';
import { changesOf, mergeRun as merge } from '../../run/merge';
import { runLog } from '../../run/run';
import { requireRun } from '../../run/runner';
import { summarize, summaryLines } from '../../run/summary';
import { fromCore } from '../language/core-words';
import { mention } from '../notify';
import type { Command } from '../services';
import { showChanges } from '../stored-files';
import { chooseFolder, chooseProject } from './choose';
import { askText, confirmModal } from './input';
import { requireSaved } from './preconditions';
import { inView } from './progress';

export function haltRunBy(wish: 'pause' | 'stop'): Command {
  return async (services, target) => inView('progress', haltRun(await chooseProject(services, target), wish));
}

export const directRun: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  await requireRun(project);
  await tellRun(
    project,
    await askText({ title: t('Tell Run'), prompt: t('The agent gets this from its next turn on.') }),
  );
  mention(t('The run is told.'));
};

export const showRun: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const text = async (): Promise<string> => {
    const project = await folder.open();
    const run = await requireRun(project);
    return summaryLines(run, await summarize(project, run))
      .map(fromCore)
      .join('\n');
  };
  await requireRun(await folder.open());
  await services.documents.show('Run.md', text);
};

export const showRunLog: Command = async (services, target) => {
  const project = await chooseProject(services, target);
  const document = await vscode.workspace.openTextDocument(runLog(project, (await requireRun(project)).id));
  const end = document.lineAt(document.lineCount - 1).range;
  await vscode.window.showTextDocument(document, { selection: end, preview: true });
};

export const reviewRun: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  await showChanges(folder, t('The run’s changes'), await changesOf(project, await requireRun(project)));
};

export const mergeRun: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  await requireSaved(folder);
  const project = await folder.open();
  const { plan, features } = await requireRun(project);
  await confirmModal(
    t('Merge {0} into {1}?', plan.branch, folder.status?.git?.branch ?? 'HEAD'),
    [t('{0} of {1} features are verified.', features.verified, features.total)],
    t('Merge'),
  );
  await inView('progress', merge(project));
  mention(t('The run is merged.'));
};
