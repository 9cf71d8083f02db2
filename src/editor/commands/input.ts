// Asking the user. Escape throws `Cancelled`, so that a command reads as its straight path.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';

export class Cancelled extends Error {}

export function orCancel<T>(answer: T | undefined): T {
  if (answer === undefined) throw new Cancelled();
  return answer;
}

/** An answer is required unless `optional`. */
export async function askText(options: vscode.InputBoxOptions & { optional?: boolean }): Promise<string> {
  const validateInput = (value: string): string | undefined =>
    options.optional || value.trim() ? undefined : t('Type something, or press Escape to cancel.');
  return orCancel(await vscode.window.showInputBox({ ignoreFocusOut: true, validateInput, ...options })).trim();
}

export async function pick<T extends vscode.QuickPickItem>(
  items: readonly T[],
  options: vscode.QuickPickOptions,
): Promise<T> {
  return orCancel(await vscode.window.showQuickPick(items, { ignoreFocusOut: true, ...options }));
}

export async function pickMany<T extends vscode.QuickPickItem>(
  items: readonly T[],
  options: vscode.QuickPickOptions,
): Promise<T[]> {
  return orCancel(await vscode.window.showQuickPick(items, { ignoreFocusOut: true, ...options, canPickMany: true }));
}

/** Puts the likely choice where Enter takes it. */
export function firstWhere<T>(items: readonly T[], isLikely: (item: T) => boolean): T[] {
  return items.toSorted((a, b) => Number(isLikely(b)) - Number(isLikely(a)));
}

/** A question whose whole text must be read, with the user's choice of buttons. */
export async function confirmModal<T extends string>(
  message: string,
  detail: readonly (string | false | null | undefined)[],
  ...buttons: T[]
): Promise<T> {
  return orCancel(
    await vscode.window.showWarningMessage(
      message,
      { modal: true, detail: detail.filter(Boolean).join('\n\n') },
      ...buttons,
    ),
  );
}
