import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { initProject, planInit } from '../../handoff/init/init';
import type { InitStep } from '../../handoff/init/step';
import { detectToolchain } from '../../handoff/init/toolchain';
import { TEMPLATE_LANGUAGES, type TemplateLanguage } from '../../notes/templates';
import { withoutIcons } from '../escape';
import { notify, runs } from '../notify';
import { chooseFolder } from './choose';
import { askText, firstWhere, pick, pickMany } from './input';
import { requireSaved } from './preconditions';
import type { Command } from './table';

const LANGUAGE_NAMES: Record<TemplateLanguage, string> = { en: 'English', 'zh-cn': '简体中文', 'zh-tw': '繁體中文' };

export const init: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  const title = t('Initialize Baton');
  if ((await planInit(project, { check: project.config.check })).length === 0) {
    notify('info', t('{0} is set up already. Nothing was changed.', folder.name));
    return;
  }

  const likely = folder.status?.progress?.language ?? vscode.env.language;
  const languages = firstWhere(TEMPLATE_LANGUAGES, (language) => language === likely).map((language) => ({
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

  const items = (await planInit(project, { check, language })).map((step) => ({
    label: withoutIcons(step.file),
    description: describe(step),
    picked: true,
    file: step.file,
  }));
  const ticked = await pickMany(items, {
    title,
    placeHolder: t('Untick what you do not want. Nothing is overwritten.'),
  });
  const chosen = ticked.map(({ file }) => file);
  await requireSaved(folder, chosen);
  const written = await initProject(project, { check, language }, ({ file }) => chosen.includes(file));
  if (written.some(({ role }) => role === 'features')) {
    notify('info', t('Baton is set up. Your agent can now expand a goal into the feature list.'), {
      [t('Copy Prompt…')]: runs('baton.expandGoal', { folder: folder.key }),
    });
  }
};

function describe({ role, old }: InitStep): string {
  const purpose = {
    progress: t('what is done, under way and next'),
    decisions: t('what was decided, and why'),
    features: t('what must work'),
    script: t('sets the project up for a session'),
    config: t('the check'),
    routine: t('the routine for agents'),
    import: t('lets Claude Code see AGENTS.md'),
  }[role];
  return old ? t('add to it: {0}', purpose) : purpose;
}
