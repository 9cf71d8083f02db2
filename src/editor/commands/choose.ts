// Finding what a command is meant for: from its row, or else by asking.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { BatonError } from '../../base/errors';
import { oneLine } from '../../base/text';
import type { Project } from '../../git/project';
import { withoutIcons } from '../escape';
import type { Folder } from '../folder';
import type { Services } from '../services';
import type { Target } from '../sidebar/row';
import { firstWhere, pick } from './input';

/** The row's folder; else the only one; else the user's choice, with the active editor's first. */
export async function chooseFolder({ workspace: { folders } }: Services, target: Target): Promise<Folder> {
  const [first] = folders;
  if (!first) throw new BatonError('usage', t('Open a folder first.'));
  const named = folders.find(({ key }) => key === target.folder);
  if (named ?? folders.length === 1) return named ?? first;
  const active =
    vscode.window.activeTextEditor && vscode.workspace.getWorkspaceFolder(vscode.window.activeTextEditor.document.uri);
  const items = firstWhere(folders, ({ workspaceFolder }) => workspaceFolder.index === active?.index).map((folder) => ({
    label: withoutIcons(folder.name),
    description: withoutIcons(folder.workspaceFolder.uri.fsPath),
    folder,
  }));
  return (await pick(items, { placeHolder: t('Which folder?') })).folder;
}

export async function chooseProject(services: Services, target: Target): Promise<Project> {
  return (await chooseFolder(services, target)).open();
}

/** The row's item; else the only one; else the user's choice. `none` says that there is none to choose. */
export async function chooseItem<T>(
  items: readonly T[],
  wanted: string | undefined,
  describe: (item: T) => { id: string; label: string },
  none: string,
): Promise<T> {
  const choices = items.map((item) => ({ ...describe(item), item })).filter(({ id }) => id === (wanted ?? id));
  const [first] = choices;
  if (!first) throw new BatonError('usage', none);
  return choices.length === 1
    ? first.item
    : (
        await pick(
          choices.map(({ label, item }) => ({ label: withoutIcons(oneLine(label)), item })),
          {},
        )
      ).item;
}
