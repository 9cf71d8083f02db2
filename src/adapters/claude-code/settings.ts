// Claude Code's settings files, and the variables that they set.
import path from 'node:path';
import { at, isRecord } from '../../base/json';
import type { AgentHome } from '../agent';
import { checkoutOf } from '../common/checkout';
import { jsonOf, statOf, textOf } from '../common/files';

export const HOME: AgentHome = { variable: 'CLAUDE_CONFIG_DIR', folder: '.claude', setting: 'claudeConfigDir' };

const MANAGED_SETTINGS: Partial<Record<NodeJS.Platform, string>> = {
  linux: '/etc/claude-code/managed-settings.json',
  darwin: '/Library/Application Support/ClaudeCode/managed-settings.json',
  win32: 'C:\\Program Files\\ClaudeCode\\managed-settings.json',
};

export interface Settings {
  /** The content of each file. Later ones take precedence. */
  layers: Record<string, unknown>[];
  variable(name: string): string;
  /** When a file that mentions one of these names was last written. Zero if none does. */
  lastChangeTo(names: RegExp): number;
}

/** Later files take precedence. The main checkout's local settings also apply in its subfolders and worktrees. */
export function settingsFiles(home: string, cwd: string): string[] {
  const folders = new Set([cwd, checkoutOf(cwd).main]);
  return [
    path.join(home, 'settings.json'),
    path.join(cwd, '.claude', 'settings.json'),
    ...Array.from(folders, (folder) => path.join(folder, '.claude', 'settings.local.json')),
    MANAGED_SETTINGS[process.platform] ?? '',
  ];
}

/** `env` in the settings files takes precedence over the environment. */
export function readSettings(home: string, cwd: string): Settings {
  const files = settingsFiles(home, cwd);
  const layers = files.map(jsonOf).filter(isRecord);
  return {
    layers,
    variable(name) {
      const value =
        layers.map((layer) => at(layer, 'env', name)).findLast((found) => found !== undefined) ?? process.env[name];
      return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? String(value) : '';
    },
    lastChangeTo: (names) =>
      Math.max(0, ...files.filter((file) => names.test(textOf(file))).map((file) => statOf(file)?.mtimeMs ?? 0)),
  };
}
