import * as vscode from 'vscode';
import { messageOf } from '../base/errors';

/** Runs `work` now, and again `pauseMs` after each run ends. A repeated error is logged only once. */
export function repeat(pauseMs: number, log: vscode.LogOutputChannel, work: () => Promise<void>): vscode.Disposable {
  let stopped = false;
  let lastFailure = '';
  let timer = setTimeout(run);

  function run(): void {
    work()
      .catch((error: unknown) => {
        if (messageOf(error) !== lastFailure) log.error(error instanceof Error ? error : messageOf(error));
        lastFailure = messageOf(error);
      })
      .finally(() => {
        if (!stopped) timer = setTimeout(run, pauseMs);
      });
  }

  return new vscode.Disposable(() => {
    stopped = true;
    clearTimeout(timer);
  });
}
