// Where a command shows that it is at work.
import { stripVTControlCharacters } from 'node:util';
import * as vscode from 'vscode';
import type { Watching } from '../../base/shell';
import { clip } from '../../base/text';
import { withoutLinks } from '../escape';
import { signalOf } from '../signal';

export function inView<T>(view: 'progress' | 'features' | 'checkpoints' | 'review', work: Promise<T>): Thenable<T> {
  return vscode.window.withProgress({ location: { viewId: `baton.${view}` } }, () => work);
}

export function inStatusBar<T>(title: string, work: Promise<T>): Thenable<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () => work);
}

/** A notification with the latest line of output, and a button that cancels the work. */
export function withOutput<T>(
  title: string,
  work: (options: Watching, say: (message: string) => void) => Promise<T>,
): Thenable<T> {
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true },
    (progress, token) => {
      const say = (message: string): void => progress.report({ message: withoutLinks(clip(message, 100)) });
      return work(
        {
          signal: signalOf(token),
          onOutput: (text) => say(stripVTControlCharacters(text.slice(-1000)).trim().split('\n').at(-1) ?? ''),
        },
        say,
      );
    },
  );
}
