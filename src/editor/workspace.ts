// The open folders.
import * as vscode from 'vscode';
import { Folder, type Recording } from './folder';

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

  async reload(recording?: Recording): Promise<void> {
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
