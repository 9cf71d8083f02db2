// Asking the user. Escape throws `Cancelled`, so that commands need no check after each question.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { localize } from '../../base/localize';
import type { Line } from '../../base/message';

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
  options?: vscode.QuickPickOptions,
): Promise<T> {
  return orCancel(await vscode.window.showQuickPick(items, { ignoreFocusOut: true, ...options }));
}

export async function pickMany<T extends vscode.QuickPickItem>(
  items: readonly T[],
  options: vscode.QuickPickOptions,
): Promise<T[]> {
  return orCancel(await vscode.window.showQuickPick(items, { ignoreFocusOut: true, ...options, canPickMany: true }));
}

/** Sorts the likely choice first, where Enter selects it. */
export function likelyFirst<T>(items: readonly T[], isLikely: (item: T) => boolean): T[] {
  return items.toSorted((a, b) => Number(isLikely(b)) - Number(isLikely(a)));
}

/** A modal dialog, for a question that the user must read in full. Returns the chosen button. */
export async function confirmModal<T extends string>(
  message: string,
  paragraphs: readonly Line[],
  ...buttons: T[]
): Promise<T> {
  const detail = paragraphs.flatMap((text) => (text ? localize(text) : [])).join('\n\n');
  return orCancel(await vscode.window.showWarningMessage(message, { modal: true, detail }, ...buttons));
}
