// Finds what a command applies to: from the clicked row, or else by asking the user.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { BatonError } from '../../base/errors';
import { oneLine } from '../../base/text';
import type { Project } from '../../git/project';
import { withoutIcons } from '../escape';
import type { Folder } from '../folder';
import type { Services } from '../services';
import type { Target } from '../sidebar/row';
import { likelyFirst, pick } from './input';

/** The row's folder, or the only folder, or the user's choice. The active editor's folder is listed first. */
export async function chooseFolder({ workspace: { folders } }: Services, target: Target): Promise<Folder> {
  const [first] = folders;
  if (!first) throw new BatonError('usage', t('Open a folder first.'));
  const named = folders.find(({ key }) => key === target.folder);
  if (named ?? folders.length === 1) return named ?? first;
  const active =
    vscode.window.activeTextEditor && vscode.workspace.getWorkspaceFolder(vscode.window.activeTextEditor.document.uri);
  const sorted = likelyFirst(folders, ({ workspaceFolder }) => workspaceFolder.index === active?.index);
  const items = sorted.map((folder) => ({
    label: withoutIcons(folder.name),
    description: withoutIcons(folder.workspaceFolder.uri.fsPath),
    folder,
  }));
  return (await pick(items, { placeHolder: t('Which folder?') })).folder;
}

export async function chooseProject(services: Services, target: Target): Promise<Project> {
  return (await chooseFolder(services, target)).open();
}

/** The row's item, or the only item, or the user's choice. `none` is the error message if no item matches. */
export async function chooseItem<T>(
  items: readonly T[],
  wanted: string | undefined,
  describe: (item: T) => { id: string; label: string },
  none: string,
): Promise<T> {
  const choices = items.map((item) => ({ ...describe(item), item })).filter(({ id }) => id === (wanted ?? id));
  const [first] = choices;
  if (!first) throw new BatonError('usage', none);
  if (choices.length === 1) return first.item;
  const picks = choices.map(({ label, item }) => ({ label: withoutIcons(oneLine(label)), item }));
  return (await pick(picks)).item;
}
