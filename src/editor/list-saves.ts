// A feature list that git ignores has no commits, so the user's own save is what the guard compares with next.
import * as vscode from 'vscode';
import type { Workspace } from './workspace';

export function watchListSaves(workspace: Workspace): vscode.Disposable {
  // Auto Save writes entries that are half typed, and finishing one would then count as rewording it.
  const savedByHand = new WeakSet<vscode.TextDocument>();
  return vscode.Disposable.from(
    vscode.workspace.onWillSaveTextDocument(({ document, reason }) => {
      savedByHand[reason === vscode.TextDocumentSaveReason.Manual ? 'add' : 'delete'](document);
    }),
    vscode.workspace.onDidSaveTextDocument((document) => {
      if (!savedByHand.delete(document)) return;
      for (const folder of workspace.folders) {
        const guard = folder.status?.guard;
        const isList = guard?.isRecorded && folder.uriOf(guard.file).toString() === document.uri.toString();
        if (isList) void folder.reload('guard');
      }
    }),
  );
}
