// Offers, once for each file, to archive notes that have grown long.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { isWorthArchiving } from '../notes/archive';
import { archiveName } from '../notes/candidates';
import type { Folder } from './folder';
import { notify, runs } from './notify';
import type { Once } from './once';
import { notificationsEnabled } from './settings';
import type { Workspace } from './workspace';

export function offerArchive(workspace: Workspace, once: Once): vscode.Disposable {
  async function offer({ status, key }: Folder): Promise<void> {
    if (!status?.ownNotes.progress || status.git?.operation || !isWorthArchiving(status.ownNotes.progress)) return;
    const { file } = status.ownNotes;
    if (!(await once.claim(`archive ${key} ${file}`))) return;
    notify(
      'info',
      t(
        '{0} is over 20 KB, which an agent pays for each time it reads it. Move the old entries, word for word, to {1}?',
        file,
        archiveName(file),
      ),
      {
        [t('Archive')]: runs('baton.archive', { folder: key }),
        [t('No, Thanks')]: () => undefined,
      },
    );
  }

  return workspace.onDidChange(() => {
    if (vscode.workspace.isTrusted && notificationsEnabled()) {
      for (const folder of workspace.folders) void offer(folder);
    }
  });
}
