// Editing the notes and the decision log: adding entries, archiving old ones, and resolving conflicts.
import { t } from '@vscode/l10n';
import { localize } from '../../base/localize';
import { archiveNotes } from '../../notes/archive';
import { recordDecision } from '../../notes/decisions/record';
import { describeLeft, keepBoth } from '../../notes/merge/keep-both';
import { recordNote } from '../../notes/write';
import { commandAction, notify, showSuccess } from '../notify';
import type { Command } from '../services';
import { chooseFolder } from './choose';
import { ensureNotesFile } from './files';
import { askText, pick } from './input';
import { requireSaved, stateFiles } from './preconditions';

export const addNote: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const title = t('Add Note');
  const kinds = [
    { key: 'next', icon: 'arrow-right', name: t('Next step') },
    { key: 'doing', icon: 'sync', name: t('In progress') },
    { key: 'done', icon: 'check', name: t('Done') },
    { key: 'issues', icon: 'bug', name: t('Known issue') },
    { key: 'lessons', icon: 'lightbulb', name: t('Lesson or failed approach') },
    { key: 'goal', icon: 'target', name: t('Goal') },
  ] as const;
  const items = kinds.map(({ key, icon, name }) => ({ label: `$(${icon}) ${name}`, key, name }));
  const { key, name } = await pick(items, { title, placeHolder: t('What kind of note?') });
  const text = await askText({ title, prompt: name });
  await ensureNotesFile(folder, title);
  await requireSaved(folder, stateFiles(folder, 'progress'));
  const { progress } = await recordNote(await folder.open(), key === 'goal' ? { goal: text } : { [key]: [text] });
  showSuccess(t('Noted in {0}', progress.file));
};

export function finishOrDropStep(action: 'done' | 'drop'): Command {
  return async (services, target) => {
    if (target.text === undefined) return;
    const folder = await chooseFolder(services, target);
    await ensureNotesFile(folder, t('Add Note'));
    await requireSaved(folder, stateFiles(folder, 'progress'));
    await recordNote(await folder.open(), { [action]: [target.text] });
  };
}

export const addDecision: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  // A row of the Decisions view is the decision to replace.
  const supersedes = target.text;
  const askStep = (number: number, prompt: string, optional = false): Promise<string> =>
    askText({ title: t('Record Decision ({0}/4)', number), prompt, optional });
  const decision = {
    supersedes,
    title: await askStep(1, supersedes === undefined ? t('What was decided?') : t('What was decided instead?')),
    why: await askStep(2, t('Why? This is what keeps the next session from reversing it.')),
    rejected: [await askStep(3, t('Which alternative was rejected? Optional.'), true)],
    constraints: [await askStep(4, t('What must stay true because of it? Optional.'), true)],
  };
  await requireSaved(folder, stateFiles(folder, 'decisions', 'progress'));
  const { file } = await recordDecision(await folder.open(), decision);
  showSuccess(t('Recorded in {0}', file));
};

export const archiveOldNotes: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  await requireSaved(folder, stateFiles(folder, 'progress'));
  const { file, archive: name, moved } = await archiveNotes(await folder.open());
  if (moved === 0) notify('info', t('{0} has nothing old to move.', file));
  else {
    notify('info', t('Old entries moved to {0}: {1}.', name, moved), {
      [t('Open Archive')]: commandAction('baton.open', { folder: folder.key, file: name }),
    });
  }
};

export const keepBothSides: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  await requireSaved(folder, folder.status?.mergeable);
  const { left, renumbered } = await keepBoth(await folder.open(), target.file);
  for (const message of renumbered) notify('info', localize(message));
  if (left[0] !== undefined) {
    notify('warning', localize(describeLeft(left)), {
      [t('Open File')]: commandAction('baton.open', { folder: folder.key, file: left[0] }),
    });
    return;
  }
  showSuccess(t('Both sides are kept. Stage the file to continue the merge.'));
};
