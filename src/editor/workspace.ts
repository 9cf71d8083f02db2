// The open folders, and the background work that runs for all of them.
import * as vscode from 'vscode';
import { pollIfDue } from '../work/polling';
import { Folder, type RecordMode } from './folder';
import { repeat } from './repeat';

export class Workspace implements vscode.Disposable {
  folders: Folder[] = [];
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly log: vscode.LogOutputChannel) {
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.sync()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => void this.reload()),
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('baton') && this.reload()),
    );
    this.sync();
  }

  async reload(recording?: RecordMode): Promise<void> {
    await Promise.all(this.folders.map((folder) => folder.reload(recording)));
  }

  private sync(): void {
    const open = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
    const before = this.folders;
    this.folders = open.map(
      (folder) =>
        before.find(({ key }) => key === folder.uri.toString()) ??
        new Folder(folder, this.log, () => this.changed.fire()),
    );
    for (const folder of before) if (!this.folders.includes(folder)) folder.dispose();
    this.changed.fire();
  }

  dispose(): void {
    vscode.Disposable.from(this.subscriptions, ...this.folders).dispose();
  }
}

/** A feature list that git ignores has no commits, so the user's manual save becomes the guard's baseline. */
export function watchListSaves(workspace: Workspace): vscode.Disposable {
  // Auto Save writes half-typed entries, and finishing one would then count as rewording it.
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

const WAIT_POLL_MS = 1000;

/** Runs the allowed `--until` commands of the open folders when they are due. */
export function pollWaits(workspace: Workspace, log: vscode.LogOutputChannel): vscode.Disposable {
  const closing = new AbortController();
  const polling = repeat(WAIT_POLL_MS, log, async () => {
    const polls = workspace.folders.flatMap(({ status }) => {
      if (!status) return [];
      const waits = status.work.waits.filter(({ polled }) => polled);
      return waits.map((wait) => pollIfDue(status.project, wait, closing.signal));
    });
    await Promise.all(polls);
  });
  return vscode.Disposable.from(polling, { dispose: () => closing.abort() });
}
