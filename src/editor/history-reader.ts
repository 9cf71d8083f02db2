// Reads the whole of a long history in the background, so that later readings find it in the cache.
import type * as vscode from 'vscode';
import { messageOf } from '../base/errors';
import { cancellingGit } from '../git/cancel';
import type { Status } from '../handoff/status';
import { readHistory } from '../notes/history/read';
import { notesInUse } from '../notes/state-files';

export class HistoryReader implements vscode.Disposable {
  private isReading = false;
  /** What was last read. Where the cache cannot be written, reading it again would never end. */
  private attempted: string | undefined;
  private readonly disposed = new AbortController();

  constructor(
    private readonly log: Pick<vscode.LogOutputChannel, 'warn'>,
    private readonly onRead: () => void,
  ) {}

  /** Starts on the histories of which `status` has only the recent part, and returns at once. */
  complete(status: Status): void {
    const partial = notesInUse(status).filter(({ history }) => history?.isWhole === false);
    const attempt = JSON.stringify([status.git?.head, partial.map(({ file, history }) => [file, history?.saved])]);
    if (partial.length === 0 || this.isReading || attempt === this.attempted) return;
    this.attempted = attempt;
    void this.read(status.project, partial);
  }

  private async read(project: Status['project'], notes: readonly { file: string }[]): Promise<void> {
    const { signal } = this.disposed;
    this.isReading = true;
    try {
      for (const { file } of notes) await cancellingGit(signal, () => readHistory(project, file, 'whole'));
    } catch (error) {
      if (!signal.aborted) this.log.warn(messageOf(error));
    }
    this.isReading = false;
    if (!signal.aborted) this.onRead();
  }

  dispose(): void {
    this.disposed.abort();
  }
}
