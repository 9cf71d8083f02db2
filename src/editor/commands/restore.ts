// Viewing and restoring checkpoints and snapshots.
import { t } from '@vscode/l10n';
import type * as vscode from 'vscode';
import { protectOthersFiles } from '../../agent/restore-scope';
import { localize } from '../../base/localize';
import { changesIn, previewRestore, restoreFiles, type FileChange, type RestorePreview } from '../../evidence/restore';
import { findRestorePoint, lastGreen, resumePoint, undoPoint, type RestorePoint } from '../../evidence/restore-points';
import type { Project } from '../../git/project';
import type { SkippedFile } from '../../git/screen';
import { closeTabs, showChanges } from '../documents';
import { withoutIcons } from '../escape';
import type { Folder } from '../folder';
import { commandAction, notify } from '../notify';
import type { Command } from '../services';
import { checkpointChoices } from '../sidebar/checkpoint-rows';
import type { Target } from '../sidebar/row';
import { listFiles, listSkipped } from './checkpoint';
import { chooseFolder } from './choose';
import { Cancelled, pick, pickMany } from './input';
import { requireSaved } from './preconditions';
import { inView } from './progress';

type FindPoint = (project: Project, folder: Folder, target: Target) => Promise<RestorePoint>;

const chosenPoint: FindPoint = async (project, folder, { id }) => {
  const choices = (folder.status ? checkpointChoices(folder.status, folder.snapshots) : []).map((row) => ({
    label: `$(${row.icon ?? 'blank'}) ${withoutIcons(row.label)}`,
    description: row.description,
    id: row.id ?? '',
  }));
  return findRestorePoint(project, id ?? (await pick(choices, { placeHolder: t('Which checkpoint or snapshot?') })).id);
};

export const openCheckpoint: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const project = await folder.open();
  const point = await chosenPoint(project, folder, target);
  const changes = await changesIn(project, point);
  const name = localize(point.name);
  if (changes.length > 0) await showChanges(folder, t('Changes in {0}', name), changes);
  else notify('info', t('No file is changed in {0}: it has the same content as the previous commit.', name));
};

export const restoreAll = restoreCommand(chosenPoint, pickFiles);
export const restoreFile = restoreCommand(chosenPoint, pickFile);
export const restoreLastGreen = restoreCommand(lastGreen, pickFiles);
export const undoRestore = restoreCommand(undoPoint, pickFiles);
export const continueRestore = restoreCommand(resumePoint, pickFiles);

/** Opens the changes as a diff, which the user can read while choosing the files. */
function restoreCommand(findPoint: FindPoint, choose: typeof pickFiles): Command {
  return async (services, target) => {
    const folder = await chooseFolder(services, target);
    const project = await folder.open();
    const found = await findPoint(project, folder, target);
    // A file that the user picks individually is restored even if it is not the session's work.
    const point = choose === pickFile ? found : protectOthersFiles(project, found, true);
    await requireSaved(folder);
    const planned = await inView('checkpoints', previewRestore(project, point));
    const name = localize(point.name);
    const offered = [...planned.changes, ...planned.spared];
    const preview = t('Restoring {0} would change', name);
    if (offered.length > 0) await showChanges(folder, preview, planned.changes.length > 0 ? planned.changes : offered);
    let only: string[] = [];
    try {
      if (offered.length > 0) only = await choose(planned, withoutIcons(t('Restore {0}', name)));
    } finally {
      await closeTabs(preview);
    }
    await requireSaved(folder);
    const [chosen, merged] = [new Set(only), new Set(planned.merged)];
    const named = only.filter((file) => !merged.has(file));
    const result = await inView('checkpoints', restoreFiles(project, { ...point, only, named }));
    const left = [...planned.left, ...planned.spared.filter(({ path }) => !chosen.has(path)), ...result.left];
    const remarks = [
      describeSkipped([...new Map(left.map((file) => [file.path, file])).values()]),
      result.merged.length > 0 ? t('What a pull or merge brought in is kept in {0}.', listFiles(result.merged)) : '',
    ]
      .join(' ')
      .trim();
    if (result.changes.length === 0) {
      notify('info', `${t('No file needed to change for {0}.', name)} ${remarks}`);
    } else {
      const count =
        result.changes.length === 1 ? (result.changes[0]?.path ?? '') : t('{0} files', result.changes.length);
      const undo = result.rest.length > 0 ? t('Undo the Rest') : t('Undo');
      notify('info', `${t('Restored {0} from {1}.', count, name)} ${remarks}`, {
        [undo]: commandAction('baton.undoRestore', { folder: folder.key }),
      });
    }
  };
}

async function pickFiles({ changes, spared, merged, left }: RestorePreview, title: string): Promise<string[]> {
  const kept = new Set(merged);
  const items = [
    ...changes.map((change) => ({
      ...itemOf(change, kept.has(change.path) ? t('keeps what a pull or merge brought in') : undefined),
      picked: true,
    })),
    ...spared.map((change) => itemOf(change, localize(change.reason))),
  ];
  const hint = t('OK restores the selected files. A snapshot is taken first, so you can undo it.');
  const selected = await pickMany(items, { title, placeHolder: `${hint} ${describeSkipped(left)}` });
  if (selected.length === 0) throw new Cancelled();
  return selected.map(({ path }) => path);
}

async function pickFile({ changes }: RestorePreview, title: string): Promise<string[]> {
  const items = changes.map((change) => itemOf(change));
  return [(await pick(items, { title, placeHolder: t('Which file? It can be undone.') })).path];
}

function itemOf({ path, action }: FileChange, remark?: string): vscode.QuickPickItem & { path: string } {
  const [icon, description] = {
    create: ['diff-added', t('is recreated')],
    overwrite: ['diff-modified', t('is overwritten')],
    delete: ['diff-removed', t('is deleted')],
  }[action];
  return {
    label: `$(${icon ?? ''}) ${withoutIcons(path)}`,
    description: [description, remark].filter(Boolean).join(' · '),
    path,
  };
}

function describeSkipped(left: readonly SkippedFile[]): string {
  return left.length > 0 ? t('Left alone: {0}.', listSkipped(left)) : '';
}
