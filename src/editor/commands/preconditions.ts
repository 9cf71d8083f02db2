// What must hold before a command acts.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { StateKind } from '../../base/config';
import { fileFor } from '../../notes/state-files';
import type { Folder } from '../folder';
import { notify, runs } from '../notify';
import { Cancelled, confirmModal } from './input';

export function stateFiles({ status }: Folder, ...kinds: StateKind[]): string[] {
  return status ? kinds.map((kind) => fileFor(status, kind)) : [];
}

/** Writing under an unsaved buffer would make the user choose between two versions later. Without `files`, all of the folder's count. */
export async function requireSaved(folder: Folder, files?: readonly string[]): Promise<void> {
  const isMeant = (uri: string): boolean =>
    files ? files.some((file) => folder.uriOf(file).toString() === uri) : uri.startsWith(`${folder.key}/`);
  const unsaved = vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && isMeant(uri.toString()));
  if (unsaved.length === 0) return;
  const names = unsaved.map(({ uri }) => vscode.workspace.asRelativePath(uri)).join(', ');
  await confirmModal(
    t('There are unsaved changes in {0}.', names),
    [t('Baton works on the saved files.')],
    t('Save and Continue'),
  );
  for (const document of unsaved) if (!(await document.save())) throw new Cancelled();
}

/** False, with a message, in Restricted Mode. */
export function checkTrust(): boolean {
  if (!vscode.workspace.isTrusted) {
    notify('warning', t('In Restricted Mode, Baton only reads. Trust this folder to do that.'), {
      [t('Manage Workspace Trust')]: runs('workbench.trust.manage'),
    });
  }
  return vscode.workspace.isTrusted;
}
