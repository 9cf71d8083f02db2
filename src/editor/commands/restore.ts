// Looking at checkpoints and snapshots, and going back to them.
import { t } from '@vscode/l10n';
import type * as vscode from 'vscode';
import { sparingOthers } from '../../agent/restore-scope';
import { listSome } from '../../base/text';
import { changesIn, previewRestore, restore, type FileChange, type Restoration } from '../../evidence/restore';
import { lastGreen, pointNamed, resumePoint, undoPoint, type RestorePoint } from '../../evidence/restore-points';
import type { Project } from '../../git/project';
import type { Skipped } from '../../git/screen';
import { closeTabs } from '../close-tabs';
import { withoutIcons } from '../escape';
import type { Folder } from '../folder';
import { fromCore } from '../language/core-words';
import { notify, runs } from '../notify';
import type { Command } from '../services';
import { checkpointChoices } from '../sidebar/checkpoint-rows';
import type { Target } from '../sidebar/row';
import { showChanges } from '../stored-files';
import { chooseFolder } from './choose';
import { Cancelled, pick, pickMany } from './input';
import { requireSaved } from './preconditions';
import { inView } from './progress';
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
    const found = await findPoint(project, folder, target);
    // To pick one file is to name it.
    const point = choose === pickFile ? found : sparingOthers(project, found, true);
    await requireSaved(folder);
    const planned = await inView('checkpoints', previewRestore(project, point));
    const offered = [...planned.changes, ...planned.spared];
    const preview = t('Restoring {0} would change', fromCore(point.name));
    if (offered.length > 0) await showChanges(folder, preview, planned.changes.length > 0 ? planned.changes : offered);
    let only: string[] = [];
    try {
      if (offered.length > 0) only = await choose(planned, withoutIcons(t('Restore {0}', fromCore(point.name))));
    } finally {
      await closeTabs(preview);
    }
    await requireSaved(folder);
    const [chosen, merged] = [new Set(only), new Set(planned.merged)];
    const named = only.filter((name) => !merged.has(name));
    const result = await inView('checkpoints', restore(project, { ...point, only, named }));
    const left = [...planned.left, ...planned.spared.filter(({ path }) => !chosen.has(path)), ...result.left];
    const stays = [
      leftAlone([...new Map(left.map((file) => [file.path, file])).values()]),
      result.merged.length > 0 ? t('What a pull or merge brought in is kept in {0}.', listSome(result.merged, 5)) : '',
    ]
      .join(' ')
      .trim();
    if (result.changes.length === 0) {
      notify('info', `${t('No file needed to change for {0}.', fromCore(point.name))} ${stays}`);
    } else {
      const count =
        result.changes.length === 1 ? (result.changes[0]?.path ?? '') : t('{0} files', result.changes.length);
      notify('info', `${t('Restored {0} from {1}.', count, fromCore(point.name))} ${stays}`, {
        [result.rest.length > 0 ? t('Undo the Rest') : t('Undo')]: runs('baton.undoRestore', { folder: folder.key }),
      });
    }
  };
}

async function tickFiles({ changes, spared, merged, left }: Restoration, title: string): Promise<string[]> {
  const kept = new Set(merged);
  const ticked = await pickMany(
    [
      ...changes.map((change) => ({
        ...itemOf(change, kept.has(change.path) ? t('keeps what a pull or merge brought in') : undefined),
        picked: true,
      })),
      ...spared.map((change) => itemOf(change, fromCore(change.reason))),
    ],
    {
      title,
      placeHolder: `${t('OK restores the ticked files, after a snapshot that can undo it.')} ${leftAlone(left)}`,
    },
  );
  if (ticked.length === 0) throw new Cancelled();
  return ticked.map(({ path }) => path);
}

async function pickFile({ changes }: Restoration, title: string): Promise<string[]> {
  const items = changes.map((change) => itemOf(change));
  return [(await pick(items, { title, placeHolder: t('Which file? It can be undone.') })).path];
}

function itemOf({ path, action }: FileChange, remark?: string): vscode.QuickPickItem & { path: string } {
  const [icon, description] = {
    create: ['diff-added', t('comes back')],
    overwrite: ['diff-modified', t('is overwritten')],
    delete: ['diff-removed', t('is deleted')],
  }[action];
  return {
    label: `$(${icon ?? ''}) ${withoutIcons(path)}`,
    description: [description, remark].filter(Boolean).join(' · '),
    path,
  };
}

function leftAlone(left: readonly Skipped[]): string {
  return left.length > 0 ? t('Left alone: {0}.', listSkipped(left)) : '';
}
