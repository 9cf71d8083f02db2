// Checks that run before a command makes changes.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { StateKind } from '../../base/config';
import { fileFor } from '../../notes/state-files';
import type { Folder } from '../folder';
import { commandAction, notify } from '../notify';
import { Cancelled, confirmModal } from './input';

export function filesOf(items: readonly { file: string }[]): string[] {
  return items.map(({ file }) => file);
}

export function stateFiles({ status }: Folder, ...kinds: StateKind[]): string[] {
  return status ? kinds.map((kind) => fileFor(status, kind)) : [];
}

/** Writing to a file with unsaved edits would cause a save conflict. Without `files`, checks the whole folder. */
export async function requireSaved(folder: Folder, files?: readonly string[]): Promise<void> {
  const isIncluded = (uri: string): boolean =>
    files ? files.some((file) => folder.uriOf(file).toString() === uri) : uri.startsWith(`${folder.key}/`);
  const unsaved = vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && isIncluded(uri.toString()));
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
    notify('warning', t('In Restricted Mode, Baton only reads. Trust this folder to run this command.'), {
      [t('Manage Workspace Trust')]: commandAction('workbench.trust.manage'),
    });
  }
  return vscode.workspace.isTrusted;
}
