// The status bar item. It shows a live session's context use, or else the number of passing features.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { sessionName, type Level } from '../../context/session';
import { countPassing } from '../../notes/features/feature';
import { withoutIcons } from '../escape';
import { needsNoPrompt } from '../relay/outlook';
import type { Workspace } from '../workspace';
import { currentSessions, type Meter, type MeteredSession } from './meter';
import { detailLines, shortLabel, usageLabel } from './meter-text';

const STYLES: Record<Level, { icon: string; background?: string }> = {
  calm: { icon: 'pulse' },
  handoff: { icon: 'warning', background: 'statusBarItem.warningBackground' },
  urgent: { icon: 'error', background: 'statusBarItem.errorBackground' },
};

export function createStatusItem(
  workspace: Workspace,
  meter: Meter,
  subscriptions: vscode.ExtensionContext['subscriptions'],
): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem('baton.context', vscode.StatusBarAlignment.Right, 100);
  item.name = t('Baton Context');
  const update = (): void => (meter.shown ? showSession(item, meter, meter.shown) : showFeatures(item, workspace));
  subscriptions.push(item, workspace.onDidChange(update), meter.onDidChange(update));
  return item;
}

function showSession(
  item: vscode.StatusBarItem,
  meter: Meter,
  { session, config, level, folder, handoff, relay }: MeteredSession,
): void {
  const isRelaying = needsNoPrompt({ relay, handoff, level });
  const { icon, background } = isRelaying ? { icon: 'sync', background: undefined } : STYLES[level];
  const isPinned = meter.pinned === session.id;
  const others = currentSessions(meter.live, meter.pinned)
    .filter((other) => other.session.id !== session.id)
    .map((other) => t('Also live: {0}, {1}', sessionName(other.session), usageLabel(other.session)));
  const isOver = handoff !== undefined && !isRelaying;
  const usual =
    level === 'calm'
      ? t('Baton suggests a handoff at {0}%.', config.handoffAt)
      : t('Time to hand off. Click to hand off or compact.');
  const advice = isOver
    ? t('It has handed off. Click to start a fresh session.')
    : isRelaying
      ? t('After a handoff, it goes on in a fresh context by itself.')
      : usual;
  const text = isOver
    ? `$(check) ${t('{0}: Start Fresh Session', usageLabel(session))}`
    : `$(${icon}) ${shortLabel(session)}`;
  item.text = `${text}${isPinned ? ' $(pinned)' : ''}`;
  item.backgroundColor = background === undefined || isOver ? undefined : new vscode.ThemeColor(background);
  item.tooltip = tooltip(sessionName(session), [detailLines(session, config), others, [advice]]);
  item.accessibilityInformation = { label: `Baton: ${shortLabel(session)}. ${advice}` };
  item.command = {
    command: isOver ? 'baton.resume' : 'baton.context',
    title: advice,
    arguments: [{ folder: folder.key, session: session.id }],
  };
  item.show();
}

function showFeatures(item: vscode.StatusBarItem, { folders }: Workspace): void {
  const features = folders.flatMap(({ status }) => status?.features?.items ?? []);
  if (features.length === 0) {
    item.hide();
    return;
  }
  const passing = countPassing(features);
  const summary = t('{0} of {1} features pass', passing, features.length);
  const next = folders.flatMap(({ status }) => status?.assignment.next ?? []).map(({ title }) => t('Next: {0}', title));
  item.text = `$(checklist) ${t('{0}/{1} features', passing, features.length)}`;
  item.backgroundColor = undefined;
  item.tooltip = tooltip(summary, [next, [t('No agent session is live here.')]]);
  item.accessibilityInformation = { label: `Baton: ${summary}` };
  item.command = 'baton.features.focus';
  item.show();
}

function tooltip(title: string, paragraphs: string[][]): vscode.MarkdownString {
  const markdown = new vscode.MarkdownString();
  // `appendText` leaves bare URLs to become links, and joins words with spaces that do not wrap.
  const plain = (text: string): string => withoutIcons(text).replace(/[!-/:-@[-`{-~]/g, '\\$&');
  return markdown.appendMarkdown(
    [
      `**${plain(title)}**`,
      ...paragraphs.filter((lines) => lines.length > 0).map((lines) => lines.map(plain).join('  \n')),
    ].join('\n\n'),
  );
}
