// A tree row as plain data, which tests can read without an editor.
import { t } from '@vscode/l10n';
import type { StateKind } from '../../base/config';

/** The argument that a row or a notification passes to a command. */
export interface Target {
  /** The workspace folder's URI. */
  folder?: string;
  session?: string;
  kind?: StateKind;
  file?: string;
  line?: number;
  /** A commit, snapshot or feature. */
  id?: string;
  /** An item as written, or a feature's title. */
  text?: string;
}

export interface Row extends Target {
  label: string;
  description?: string;
  /** Plain text. By default the label and description, which the sidebar is often too narrow for. */
  tooltip?: string;
  icon?: string;
  color?: string;
  /** The icon's meaning, for screen readers. */
  state?: string;
  /** Runs on a click, with the row as its target. A row with a file and no command opens the file. */
  command?: string;
  /** The `contextValue`, which selects the row's menu. */
  context?: string;
  /** Identifies the row among its siblings across refreshes. The default is the label. */
  key?: string;
  children?: () => Row[];
  expanded?: boolean;
  checked?: boolean;
}

/** The list's warning colour is not used: it is green in the default light theme, and missing in high contrast. */
export const COLORS = {
  good: 'testing.iconPassed',
  warning: 'problemsWarningIcon.foreground',
  bad: 'problemsErrorIcon.foreground',
  active: 'charts.blue',
};

/** Rows under a heading that counts them. An empty group is not shown. */
export function groupRow<T>(label: string, items: readonly T[], rowOf: (item: T) => Row, expanded = false): Row[] {
  return items.length > 0
    ? [{ label, description: String(items.length), expanded, children: () => items.map(rowOf) }]
    : [];
}

export function ago(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return t('just now');
  if (minutes < 60) return t('{0} min ago', minutes);
  if (minutes < 48 * 60) return t('{0} h ago', Math.floor(minutes / 60));
  return t('{0} days ago', Math.floor(minutes / (24 * 60)));
}
