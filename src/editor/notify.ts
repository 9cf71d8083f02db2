// Every notification goes through here, so that none can carry a link.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { withoutIcons, withoutLinks } from './escape';

type Actions = Record<string, () => unknown>;

const SHOW = { info: 'showInformationMessage', warning: 'showWarningMessage', error: 'showErrorMessage' } as const;

/** The editor cuts a message without buttons off at about this width, and a remedy comes last. */
const ONE_LINE_BYTES = 50;

/** Returns at once: a command must not stay running until someone dismisses its message. */
export function notify(level: keyof typeof SHOW, message: string, actions: Actions = {}): void {
  const buttons = Object.keys(actions);
  if (buttons.length === 0 && Buffer.byteLength(message) > ONE_LINE_BYTES) buttons.push(t('OK'));
  void vscode.window[SHOW[level]](withoutLinks(message), ...buttons).then((chosen) =>
    chosen === undefined ? undefined : actions[chosen]?.(),
  );
}

/** For a success that needs no attention. */
export function mention(message: string): void {
  vscode.window.setStatusBarMessage(`$(check) ${withoutIcons(message)}`, 5000);
}

/** An action that runs a command, and so gets its error handling. */
export function runs(command: string, ...args: unknown[]): () => unknown {
  return () => vscode.commands.executeCommand(command, ...args);
}
