// All notifications go through here, so that none can contain a link.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { withoutIcons, withoutLinks } from './escape';

type Actions = Record<string, () => unknown>;

const SHOW = { info: 'showInformationMessage', warning: 'showWarningMessage', error: 'showErrorMessage' } as const;

/** The editor truncates a message without buttons at about this width, which would hide the remedy at its end. */
const ONE_LINE_BYTES = 50;

/** Does not wait, because a command must not keep running until the user dismisses its message. */
export function notify(level: keyof typeof SHOW, message: string, actions: Actions = {}): void {
  const buttons = Object.keys(actions);
  if (buttons.length === 0 && Buffer.byteLength(message) > ONE_LINE_BYTES) buttons.push(t('OK'));
  void vscode.window[SHOW[level]](withoutLinks(message), ...buttons).then((chosen) =>
    chosen === undefined ? undefined : actions[chosen]?.(),
  );
}

/** Shows a success that needs no attention in the status bar. */
export function showSuccess(message: string): void {
  vscode.window.setStatusBarMessage(`$(check) ${withoutIcons(message)}`, 5000);
}

/** A button's action that runs a command, and so gets the command's error handling. */
export function commandAction(command: string, ...args: unknown[]): () => unknown {
  return () => vscode.commands.executeCommand(command, ...args);
}
