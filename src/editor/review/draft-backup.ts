// Keeps what the user has typed into a draft, in case the window closes before the handoff is committed.
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { writeAtomic } from '../../base/atomic-file';
import { ifExists } from '../../base/errors';
import { notify } from '../notify';

export class DraftBackup {
  private readonly file: string;
  private pending = Promise.resolve();

  /** `storage` is this workspace's own. */
  constructor(
    storage: vscode.Uri,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.file = path.join(storage.fsPath, 'handoff-draft.md');
  }

  save(text: string): void {
    this.inTurn(() => writeAtomic(this.file, text, 0o600));
  }

  discard(): void {
    this.inTurn(() => rm(this.file, { force: true }));
  }

  /** The check and the list of files may be stale by now, so the text is offered and the handoff is not resumed. */
  offer(): void {
    this.inTurn(async () => {
      const content = await ifExists(readFile(this.file, 'utf8'));
      if (content === undefined) return;
      notify('warning', t('A handoff was not committed before the window closed. Your edited draft is kept.'), {
        [t('Open Draft')]: async () => {
          await vscode.window.showTextDocument(
            await vscode.workspace.openTextDocument({ language: 'markdown', content }),
          );
          this.discard();
        },
        [t('Discard')]: () => this.discard(),
      });
    });
  }

  private inTurn(work: () => Promise<void>): void {
    this.pending = this.pending.then(work).catch((error: unknown) => this.log.error(String(error)));
  }
}
