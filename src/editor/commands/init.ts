import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { recordNotes } from '../../evidence/notes-record';
import { initProject, planInit } from '../../init/init';
import type { InitStep } from '../../init/setup-files';
import { detectToolchain } from '../../init/toolchain';
import { addMergeDriver } from '../../notes/merge/merged-files';
import { TEMPLATE_LANGUAGES, type TemplateLanguage } from '../../notes/templates';
import { withoutIcons } from '../escape';
import { commandAction, notify, showSuccess } from '../notify';
import type { Command } from '../services';
import { chooseFolder } from './choose';
import { askWhereToWrite } from './files';
import { askText, likelyFirst, pick, pickMany } from './input';
import { requireSaved } from './preconditions';

export const LANGUAGE_NAMES: Record<TemplateLanguage, string> = {
  en: 'English',
  'zh-cn': '简体中文',
  'zh-tw': '繁體中文',
};
/** As the target's id, this chooses private mode without asking. */
const PRIVATE = 'private';

export const initFolder: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  const title = t('Initialize Baton');
  const hasChoice = project.repo !== undefined && !project.isPrivate;
  if (target.id !== PRIVATE && (await planInit(project, { check: project.config.check })).length === 0) {
    // A new clone has the files, but not the local git config.
    await addMergeDriver(project);
    notify(
      'info',
      t('{0} is already set up. None of its files was changed.', folder.name),
      hasChoice ? { [t('Make It Private…')]: commandAction('baton.init', { folder: folder.key, id: PRIVATE }) } : {},
    );
    return;
  }

  const isPrivate = hasChoice ? target.id === PRIVATE || (await choosePrivate(title)) : project.isPrivate;
  const likely = folder.status?.progress?.language ?? vscode.env.language;
  const languages = likelyFirst(TEMPLATE_LANGUAGES, (language) => language === likely).map((language) => ({
    label: LANGUAGE_NAMES[language],
    language,
  }));
  const { language } = await pick(languages, { title, placeHolder: t('The language of the new files') });
  const check =
    project.config.check ??
    ((await askText({
      title,
      value: (await detectToolchain(project)).check,
      prompt: t('The check: one command that tells whether the project is healthy. Leave it empty for none.'),
      optional: true,
    })) ||
      undefined);

  const notes = await askWhereToWrite({ ...project, isPrivate }, title);
  const options = { check, language, isPrivate, notes };
  const chosen = await chooseFiles(await planInit(project, options), title, isPrivate);
  await requireSaved(folder, chosen);
  const written = await initProject(project, options, ({ file }) => chosen.includes(file));
  await recordNotes(await folder.open(), 'guard');
  if (written.some(({ role, copyOf }) => role === 'features' && copyOf === undefined)) {
    notify('info', t('Baton is set up. Your agent can now expand a goal into the feature list.'), {
      [t('Copy Prompt…')]: commandAction('baton.expandGoal', { folder: folder.key }),
    });
  } else if (isPrivate) showSuccess(t('{0} is in private mode.', folder.name));
};

/** Selecting a private copy also selects the config, because the copy is found only through the config. */
async function chooseFiles(steps: readonly InitStep[], title: string, isPrivate: boolean): Promise<string[]> {
  if (steps.length === 0) return [];
  const items = steps.map((step) => ({
    label: withoutIcons(step.file),
    description: withoutIcons(describeStep(step)),
    picked: true,
    step,
  }));
  const placeHolder = isPrivate
    ? t('Deselect the files that you do not want. Git will not see any of them.')
    : t('Deselect the files that you do not want. Nothing is overwritten.');
  const selected = (await pickMany(items, { title, placeHolder })).map(({ step }) => step);
  const hasCopy = selected.some(({ copyOf }) => copyOf !== undefined);
  return steps.filter((step) => selected.includes(step) || (hasCopy && step.role === 'config')).map(({ file }) => file);
}

async function choosePrivate(title: string): Promise<boolean> {
  const modes = [
    {
      label: `$(repo) ${t('Shared')}`,
      detail: t('The notes are committed with the code, and a handoff makes a commit.'),
      isPrivate: false,
    },
    {
      label: `$(lock) ${t('Private')}`,
      detail: t('The notes stay on this machine, hidden from git. A handoff makes no commit.'),
      isPrivate: true,
    },
  ];
  return (await pick(modes, { title, placeHolder: t('May Baton’s files be committed to this repository?') })).isPrivate;
}

export function describeStep({ role, old, copyOf }: InitStep): string {
  if (copyOf !== undefined) return t('your private copy of {0}', copyOf);
  const purpose = {
    progress: t('what is done, in progress and next'),
    decisions: t('what was decided, and why'),
    features: t('what must work'),
    script: t('sets the project up for a session'),
    config: t('the check, and other settings'),
    routine: t('the routine for agents'),
    import: t('imports AGENTS.md, for an agent that does not read it'),
  }[role];
  return old ? t('add to it: {0}', purpose) : purpose;
}
