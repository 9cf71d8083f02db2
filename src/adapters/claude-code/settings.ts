// Claude Code's settings files, and the variables that they set.
import path from 'node:path';
import { at, isRecord } from '../../base/json';
import type { AgentHome } from '../agent';
import { jsonOf } from '../common/files';

export const HOME: AgentHome = { variable: 'CLAUDE_CONFIG_DIR', folder: '.claude', setting: 'claudeConfigDir' };

const MANAGED_SETTINGS: Partial<Record<NodeJS.Platform, string>> = {
  linux: '/etc/claude-code/managed-settings.json',
  darwin: '/Library/Application Support/ClaudeCode/managed-settings.json',
  win32: 'C:\\Program Files\\ClaudeCode\\managed-settings.json',
};

export interface Settings {
  values: Record<string, unknown>;
  variable(name: string): string;
}

/** Later files take precedence. */
export function settingsFiles(home: string, cwd: string): string[] {
  return [
    path.join(home, 'settings.json'),
    path.join(cwd, '.claude', 'settings.json'),
    path.join(cwd, '.claude', 'settings.local.json'),
    MANAGED_SETTINGS[process.platform] ?? '',
  ];
}

/** `env` in the settings files takes precedence over the environment. */
export function readSettings(home: string, cwd: string): Settings {
  const layers = settingsFiles(home, cwd).map(jsonOf).filter(isRecord);
  return {
    values: Object.fromEntries(layers.flatMap((layer) => Object.entries(layer))),
    variable(name) {
      const value =
        layers.map((layer) => at(layer, 'env', name)).findLast((found) => found !== undefined) ?? process.env[name];
      return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? String(value) : '';
    },
  };
}
