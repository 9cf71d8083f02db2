// Shows files as git has stored them, side by side in the editor's multi-file diff.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { decodeLossy, encodingOf } from '../base/encoding';
import type { FileChange } from '../evidence/restore';
import { readBlob, type Stored } from '../git/trees';
import type { Folder } from './folder';
import type { Workspace } from './workspace';

const SCHEME = 'baton-stored';

export function provideStoredFiles(workspace: Workspace): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    async provideTextDocumentContent({ query }) {
      const parameters = new URLSearchParams(query);
      const id = /^[0-9a-f]+$/.exec(parameters.get('id') ?? '')?.[0];
      const project = await workspace.folders.find(({ key }) => key === parameters.get('folder'))?.open();
      const bytes = project?.repo && id !== undefined ? await readBlob(project.repo, id) : undefined;
      if (!bytes) return t('(This version is not stored here.)');
      const text = await decodeLossy(bytes, encodingOf(project?.config.encoding, parameters.get('path') ?? ''));
      return text.includes('\0') ? t('(A binary file of {0} bytes.)', bytes.length) : text;
    },
  });
}

export async function showChanges(folder: Folder, title: string, changes: readonly FileChange[]): Promise<void> {
  const uriOf = (path: string, stored: Stored | undefined): vscode.Uri | undefined =>
    stored &&
    folder
      .uriOf(path)
      .with({ scheme: SCHEME, query: new URLSearchParams({ id: stored.id, folder: folder.key, path }).toString() });
  await vscode.commands.executeCommand(
    'vscode.changes',
    title,
    changes.map(({ path, before, after }) => [folder.uriOf(path), uriOf(path, before), uriOf(path, after)]),
  );
}
