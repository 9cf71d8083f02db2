// A file system in memory, so that a draft can be edited without a file on disk.
import * as vscode from 'vscode';

export const DRAFT_SCHEME = 'baton-draft';

export class DraftFiles implements vscode.FileSystemProvider {
  private readonly files = new Map<string, { content: Uint8Array; mtime: number }>();
  /** Only the editor writes these files, so there is never an outside change to report. */
  readonly onDidChangeFile: vscode.Event<vscode.FileChangeEvent[]> = () => this.watch();

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    const { content, mtime } = this.find(uri);
    return { type: vscode.FileType.File, ctime: 0, mtime, size: content.length };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    return this.find(uri).content;
  }

  writeFile(uri: vscode.Uri, content: Uint8Array): void {
    this.files.set(uri.toString(), { content, mtime: Date.now() });
  }

  delete(uri: vscode.Uri): void {
    this.files.delete(uri.toString());
  }

  readDirectory(): [] {
    return [];
  }

  createDirectory(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(uri);
  }

  rename(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(uri);
  }

  private find(uri: vscode.Uri): { content: Uint8Array; mtime: number } {
    const file = this.files.get(uri.toString());
    if (!file) throw vscode.FileSystemError.FileNotFound(uri);
    return file;
  }
}
