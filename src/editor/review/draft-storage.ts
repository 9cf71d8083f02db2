// Where a draft is kept during its review: in memory, with a backup on disk.
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { writeAtomic } from '../../base/atomic-file';
import { ifExists } from '../../base/errors';
import { notify } from '../notify';

export const DRAFT_SCHEME = 'baton-draft';

/** A file system in memory, so that a draft can be edited without a file on disk. */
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

/** Keeps what the user has typed into a draft, in case the window closes before the handoff is committed. */
export class DraftBackup {
  private readonly file: string;
  private pending = Promise.resolve();

  /** `storage` is the workspace's storage folder. */
  constructor(
    storage: vscode.Uri,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.file = path.join(storage.fsPath, 'handoff-draft.md');
  }

  save(text: string): void {
    this.enqueue(() => writeAtomic(this.file, text, 0o600));
  }

  discard(): void {
    this.enqueue(() => rm(this.file, { force: true }));
  }

  /** Offers only the text and does not resume the handoff, because the check and the file list may be stale. */
  offer(): void {
    this.enqueue(async () => {
      const content = await ifExists(readFile(this.file, 'utf8'));
      if (content === undefined) return;
      notify('warning', t('A handoff was not committed before the window closed. Your edited draft is kept.'), {
        [t('Open Draft')]: async () => {
          const document = await vscode.workspace.openTextDocument({ language: 'markdown', content });
          await vscode.window.showTextDocument(document);
          this.discard();
        },
        [t('Discard')]: () => this.discard(),
      });
    });
  }

  private enqueue(work: () => Promise<void>): void {
    this.pending = this.pending.then(work).catch((error: unknown) => this.log.error(String(error)));
  }
}
