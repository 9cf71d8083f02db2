// Adding to the notes and the decision log.
import { t } from '@vscode/l10n';
import { recordDecision, recordNote } from '../../notes/write';
import { mention } from '../notify';
import type { Command } from '../services';
import { chooseFolder } from './choose';
import { settleWhereToWrite } from './files';
import { askText, pick } from './input';
import { requireSaved, stateFiles } from './preconditions';

export const addNote: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const title = t('Add Note');
  const { key, name } = await pick(
    (
      [
        ['next', 'arrow-right', t('Next step')],
        ['doing', 'sync', t('In progress')],
        ['done', 'check', t('Done')],
        ['issues', 'bug', t('Known issue')],
        ['lessons', 'lightbulb', t('Lesson or failed approach')],
        ['goal', 'target', t('Goal')],
      ] as const
    ).map(([kind, icon, words]) => ({ label: `$(${icon}) ${words}`, key: kind, name: words })),
    { title, placeHolder: t('What kind of note?') },
  );
  const text = await askText({ title, prompt: name });
  await settleWhereToWrite(folder, title);
  await requireSaved(folder, stateFiles(folder, 'progress'));
  const { progress } = await recordNote(await folder.open(), key === 'goal' ? { goal: text } : { [key]: [text] });
  mention(t('Noted in {0}', progress.file));
};

export function settleStep(fate: 'done' | 'drop'): Command {
  return async (services, target) => {
    if (target.text === undefined) return;
    const folder = await chooseFolder(services, target);
    await settleWhereToWrite(folder, t('Add Note'));
    await requireSaved(folder, stateFiles(folder, 'progress'));
    await recordNote(await folder.open(), { [fate]: [target.text] });
  };
}

export const decide: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const step = (number: number): string => t('Record Decision ({0}/4)', number);
  const title = await askText({ title: step(1), prompt: t('What was decided?') });
  const why = await askText({
    title: step(2),
    prompt: t('Why? This is what keeps the next session from reversing it.'),
  });
  const rejected = await askText({
    title: step(3),
    prompt: t('Which alternative was rejected? Optional.'),
    optional: true,
  });
  const constraint = await askText({
    title: step(4),
    prompt: t('What must stay true because of it? Optional.'),
    optional: true,
  });
  await requireSaved(folder, stateFiles(folder, 'decisions', 'progress'));
  const { file } = await recordDecision(await folder.open(), {
    title,
    why,
    rejected: [rejected],
    constraints: [constraint],
  });
  mention(t('Recorded in {0}', file));
};
