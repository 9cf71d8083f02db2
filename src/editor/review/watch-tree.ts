// Tells an open review when the working tree or git's state may have changed.
import * as vscode from 'vscode';
import type { Folder } from '../folder';
import type { Workspace } from '../workspace';

/** An agent edits in bursts, and each look runs git. */
const DELAY_MS = 400;

export function watchTree(workspace: Workspace, folder: Folder, onChange: () => Promise<void>): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  let [isDue, isDisposed] = [false, false];

  function schedule(): void {
    isDue = true;
    if (timer || isDisposed) return;
    timer = setTimeout(() => {
      isDue = false;
      void onChange().finally(() => {
        timer = undefined;
        if (isDue) schedule();
      });
    }, DELAY_MS);
  }

  function onEdit({ path }: vscode.Uri): void {
    if (!/\/\.git(?:\/|$)/.test(path.slice(folder.workspaceFolder.uri.path.length))) schedule();
  }

  const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder.workspaceFolder, '**/*'));
  // Files may have changed between the draft and the review, as while Claude was drafting.
  schedule();
  return vscode.Disposable.from(
    watcher,
    watcher.onDidCreate(onEdit),
    watcher.onDidChange(onEdit),
    watcher.onDidDelete(onEdit),
    workspace.onDidChange(schedule),
    {
      dispose() {
        isDisposed = true;
        clearTimeout(timer);
      },
    },
  );
}
