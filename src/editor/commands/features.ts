// Adding, marking and filtering features.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { confirmFeature, listFeatures } from '../../evidence/verify';
import { expandGoalPrompt } from '../../handoff/prompts';
import { findByRef } from '../../notes/features/feature';
import { readStateFiles } from '../../notes/state-files';
import { markFeature, recordFeature, writableFile } from '../../notes/write';
import { commandAction, notify, showSuccess } from '../notify';
import type { Command } from '../services';
import type { FeatureFilter } from '../sidebar/feature-rows';
import { batonCommand, copyForAgent } from './agent-prompt';
import { chooseFolder } from './choose';
import { askText, pick } from './input';
import { requireSaved, stateFiles } from './preconditions';

export const addFeature: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  const state = await readStateFiles(project);
  // Fail early if the list is not writable, before the user types anything.
  writableFile(state, 'features');
  const title = t('Add Feature');
  const description = await askText({ title, prompt: t('What can a user do when it works?') });
  const category = await askText({
    title,
    prompt: t('The feature’s category. Optional.'),
    value: state.features?.items.at(-1)?.category ?? undefined,
    optional: true,
  });
  const steps: string[] = [];
  for (;;) {
    const step = await askText({
      title,
      prompt: t('Step {0} to verify it. Leave it empty to finish.', steps.length + 1),
      optional: true,
    });
    if (!step) break;
    steps.push(step);
  }
  await requireSaved(folder, stateFiles(folder, 'features'));
  const { file } = await recordFeature(project, { title: description, category: category || undefined, steps });
  showSuccess(t('Added to {0}', file));
};

export function setPassing(passes: boolean): Command {
  return async (services, target) => {
    if (target.id === undefined || target.text === undefined) return;
    const folder = await chooseFolder(services, target);
    await requireSaved(folder, stateFiles(folder, 'features'));
    const project = await folder.open();
    const ref = { id: target.id, title: target.text, line: target.line };
    const feature = findByRef(await listFeatures(project), ref);
    if (passes && feature?.evidence === 'failed') {
      notify('info', t('This feature failed its last verification. Verify or confirm it to mark it as passing.'), {
        [t('Verify Feature')]: commandAction('baton.verify', target),
      });
    } else if (!passes && feature?.passes && !feature.marked) {
      // The list already says that it fails. Only a person's verdict overrides the passing receipt.
      await confirmFeature(project, feature, feature.title);
    } else await markFeature(project, ref, passes);
  };
}

export const expandGoal: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  const state = await readStateFiles(project);
  const goal = await askText({
    title: t('Expand a Goal into Features'),
    prompt: t('What do you want built?'),
    value: state.progress?.goal[0]?.text,
  });
  const prompt = expandGoalPrompt(project, state, goal, await batonCommand(services, project));
  await copyForAgent(services, prompt, t('The prompt is copied. Paste it into your agent.'));
};

export const filterFeatures: Command = async ({ sidebar }) => {
  const title = t('Filter Features');
  const { passes, standing } = await pick<vscode.QuickPickItem & Omit<FeatureFilter, 'text'>>(
    [
      { label: `$(search) ${t('By text…')}`, passes: undefined },
      { label: `$(circle-large-outline) ${t('Not passing')}`, passes: false },
      { label: `$(pass) ${t('Passing')}`, passes: true },
      { label: `$(unverified) ${t('Only claimed')}`, standing: 'claimed' },
      { label: `$(close) ${t('Failed')}`, standing: 'failed' },
      { label: `$(error) ${t('Regressed')}`, standing: 'regressed' },
    ],
    { title },
  );
  const isByText = passes === undefined && standing === undefined;
  const text = isByText
    ? await askText({
        title,
        prompt: t('Words in a feature’s id, title, category or steps'),
        value: sidebar.filter?.text,
        optional: true,
      })
    : '';
  sidebar.setFilter(text || !isByText ? { text, passes, standing } : undefined);
  await vscode.commands.executeCommand('baton.features.focus');
};

export const clearFilter: Command = ({ sidebar }) => sidebar.setFilter(undefined);
