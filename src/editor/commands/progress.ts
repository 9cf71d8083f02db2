// Showing a command's progress, and cancelling it.
import { stripVTControlCharacters } from 'node:util';
import * as vscode from 'vscode';
import { localize } from '../../base/localize';
import type { Text } from '../../base/message';
import type { ShellControls } from '../../base/shell';
import { clip } from '../../base/text';
import { withoutLinks } from '../escape';

export function signalOf(token: vscode.CancellationToken): AbortSignal {
  const controller = new AbortController();
  token.onCancellationRequested(() => controller.abort());
  return controller.signal;
}

export function inView<T>(view: 'progress' | 'features' | 'checkpoints' | 'review', work: Promise<T>): Thenable<T> {
  return vscode.window.withProgress({ location: { viewId: `baton.${view}` } }, () => work);
}

export function inStatusBar<T>(title: string, work: Promise<T>): Thenable<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () => work);
}

/** A notification with the latest line of output, and a button that cancels the work. */
export function withOutput<T>(
  title: string,
  work: (options: ShellControls, report: (message: string) => void) => Promise<T>,
): Thenable<T> {
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true },
    (progress, token) => {
      const report = (message: string): void => progress.report({ message: withoutLinks(clip(message, 100)) });
      const onOutput = (text: Text): void =>
        report(stripVTControlCharacters(localize(text).slice(-1000)).trim().split('\n').at(-1) ?? '');
      return work({ signal: signalOf(token), onOutput }, report);
    },
  );
}
