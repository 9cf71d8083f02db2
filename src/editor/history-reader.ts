// Reads the whole of a long history in a thread of its own, so that later readings find it in the cache.
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import type * as vscode from 'vscode';
import { messageOf } from '../base/errors';
import type { Status } from '../handoff/status';
import { notesInUse } from '../notes/state-files';
import type { HistoryJob } from './history-worker';

export class HistoryReader implements vscode.Disposable {
  private worker: Worker | undefined;
  /** What was last read. Where the cache cannot be written, reading it again would never end. */
  private attempted: string | undefined;
  private isDisposed = false;

  constructor(
    private readonly log: vscode.LogOutputChannel,
    private readonly onRead: () => void,
  ) {}

  /** Starts on the histories of which `status` has only the recent part, and returns at once. */
  complete(status: Status): void {
    const partial = notesInUse(status).filter(({ history }) => history?.isWhole === false);
    const attempt = JSON.stringify([status.git?.head, partial.map(({ file, history }) => [file, history?.saved])]);
    if (partial.length === 0 || this.worker || this.isDisposed || attempt === this.attempted) return;
    this.attempted = attempt;
    const { root, boundary, config, repo } = status.project;
    const job: HistoryJob = { place: { root, boundary, config, repo }, files: partial.map(({ file }) => file) };
    this.worker = new Worker(path.join(__dirname, 'history-worker.js'), { workerData: job })
      .on('error', (error) => this.log.warn(messageOf(error)))
      .on('exit', () => {
        this.worker = undefined;
        if (!this.isDisposed) this.onRead();
      });
  }

  dispose(): void {
    this.isDisposed = true;
    void this.worker?.terminate();
  }
}
