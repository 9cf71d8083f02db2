// Shows what a command will write and allow, and asks the user to agree.
import { t } from '@vscode/l10n';
import type * as vscode from 'vscode';
import type { Connector } from '../../adapters/connector';
import { localize } from '../../base/localize';
import type { Text } from '../../base/message';
import { closeTabs } from '../documents';
import type { Services } from '../services';
import { Cancelled, pick } from './input';

/** It uses a document, because a modal dialog would keep the user from scrolling through what they agree to. */
export async function agreeTo<T extends vscode.QuickPickItem>(
  { documents }: Services,
  name: string,
  lines: readonly string[],
  question: string,
  choices: readonly T[],
): Promise<T> {
  await documents.show(name, lines.join('\n'));
  try {
    const answer = await pick([...choices, { label: `$(close) ${t('Cancel')}` }], { placeHolder: question });
    const chosen = choices.find((choice) => choice === answer);
    if (!chosen) throw new Cancelled();
    return chosen;
  } finally {
    await closeTabs(name);
  }
}

export function diffSection(heading: string, lines: readonly Text[]): string[] {
  return lines.length > 0 ? [`## ${heading}`, '', '```diff', ...lines.map(localize), '```', ''] : [];
}

/** What the relay does, and what it changes in this agent. */
export function describeRelay({ name, relay }: Connector): string[] {
  return [
    t('After a handoff at the threshold, {0} goes on in a fresh context without asking you.', name),
    ...(relay ? [localize(relay.about)] : []),
  ];
}
