// Looking at checkpoints and snapshots, and going back to them.
import { t } from '@vscode/l10n';
import type * as vscode from 'vscode';
import { changesIn, previewRestore, restore, type FileChange } from '../../evidence/restore';
import { lastGreen, pointNamed, resumePoint, undoPoint, type RestorePoint } from '../../evidence/restore-points';
import type { Project } from '../../git/project';
import type { Skipped } from '../../git/screen';
import { closeTabs } from '../close-tabs';
import { withoutIcons } from '../escape';
import type { Folder } from '../folder';
import { fromCore } from '../language/core-words';
import { notify, runs } from '../notify';
import { checkpointChoices } from '../sidebar/checkpoint-rows';
import type { Target } from '../sidebar/row';
import { showChanges } from '../stored-files';
import { chooseFolder } from './choose';
import { Cancelled, pick, pickMany } from './input';
import { requireSaved } from './preconditions';
import { inView } from './progress';
import type { Command } from './table';
import { listSkipped } from './skipped';

type FindPoint = (project: Project, folder: Folder, target: Target) => Promise<RestorePoint>;

const chosenPoint: FindPoint = async (project, folder, { id }) => {
  const choices = (folder.status ? checkpointChoices(folder.status, folder.snapshots) : []).map((row) => ({
    label: `$(${row.icon ?? 'blank'}) ${withoutIcons(row.label)}`,
    description: row.description,
    id: row.id ?? '',
  }));
  return pointNamed(project, id ?? (await pick(choices, { placeHolder: t('Which checkpoint or snapshot?') })).id);
};

export const openCheckpoint: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  const point = await chosenPoint(project, folder, target);
  const changes = await changesIn(project, point);
  if (changes.length > 0) await showChanges(folder, t('Changes in {0}', fromCore(point.name)), changes);
  else notify('info', t('No file is changed in {0}: it holds the same as the commit before it.', fromCore(point.name)));
};

export const restoreAll = restoring(chosenPoint, tickFiles);
export const restoreFile = restoring(chosenPoint, pickFile);
export const restoreLastGreen = restoring(lastGreen, tickFiles);
export const undoRestore = restoring(undoPoint, tickFiles);
export const continueRestore = restoring(resumePoint, tickFiles);

/** The changes open as a diff, which can be read while the files are chosen. */
function restoring(findPoint: FindPoint, choose: typeof tickFiles): Command {
  return async (services, target) => {
    const folder = await chooseFolder(services, target);
    const project = await folder.open();
    const point = await findPoint(project, folder, target);
    await requireSaved(folder);
    const { changes, left } = await inView('checkpoints', previewRestore(project, point));
    const preview = t('Restoring {0} would change', fromCore(point.name));
    if (changes.length > 0) await showChanges(folder, preview, changes);
    let only: string[] = [];
    try {
      if (changes.length > 0) only = await choose(changes, withoutIcons(t('Restore {0}', fromCore(point.name))), left);
    } finally {
      await closeTabs(preview);
    }
    await requireSaved(folder);
    const result = await inView('checkpoints', restore(project, { ...point, only }));
    const stays = leftAlone([...new Map([...left, ...result.left].map((file) => [file.path, file])).values()]);
    if (result.changes.length === 0) {
      notify('info', `${t('No file needed to change for {0}.', fromCore(point.name))} ${stays}`);
    } else {
      const count =
        result.changes.length === 1 ? (result.changes[0]?.path ?? '') : t('{0} files', result.changes.length);
      notify('info', `${t('Restored {0} from {1}.', count, fromCore(point.name))} ${stays}`, {
        [t('Undo')]: runs('baton.undoRestore', { folder: folder.key }),
      });
    }
  };
}

async function tickFiles(changes: readonly FileChange[], title: string, left: readonly Skipped[]): Promise<string[]> {
  const ticked = await pickMany(
    changes.map((change) => ({ ...itemOf(change), picked: true })),
    {
      title,
      placeHolder: `${t('OK restores the ticked files, after a snapshot that can undo it.')} ${leftAlone(left)}`,
    },
  );
  if (ticked.length === 0) throw new Cancelled();
  return ticked.map(({ path }) => path);
}

async function pickFile(changes: readonly FileChange[], title: string): Promise<string[]> {
  return [(await pick(changes.map(itemOf), { title, placeHolder: t('Which file? It can be undone.') })).path];
}

function itemOf({ path, action }: FileChange): vscode.QuickPickItem & { path: string } {
  const [icon, description] = {
    create: ['diff-added', t('comes back')],
    overwrite: ['diff-modified', t('is overwritten')],
    delete: ['diff-removed', t('is deleted')],
  }[action];
  return { label: `$(${icon ?? ''}) ${withoutIcons(path)}`, description, path };
}

function leftAlone(left: readonly Skipped[]): string {
  return left.length > 0 ? t('Left alone: {0}.', listSkipped(left)) : '';
}
