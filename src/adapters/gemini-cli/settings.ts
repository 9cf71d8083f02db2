// Gemini CLI's settings files.
import path from 'node:path';
import { at } from '../../base/json';
import { parseJsonWithComments } from '../../base/parsers';
import type { AgentHome } from '../agent';
import { textOf } from '../common/files';

/** The variable replaces the user's home folder, not `.gemini` inside it. */
export const HOME: AgentHome = { variable: 'GEMINI_CLI_HOME', folder: '', setting: 'geminiHome' };

const SYSTEM_SETTINGS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/GeminiCli/settings.json',
  win32: 'C:\\ProgramData\\gemini-cli\\settings.json',
};

/** Later files take precedence. */
export function settingsFiles(home: string, cwd: string): string[] {
  const system =
    process.env.GEMINI_CLI_SYSTEM_SETTINGS_PATH ||
    (SYSTEM_SETTINGS[process.platform] ?? '/etc/gemini-cli/settings.json');
  return [
    process.env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || path.join(path.dirname(system), 'system-defaults.json'),
    path.join(home, '.gemini', 'settings.json'),
    path.join(cwd, '.gemini', 'settings.json'),
    system,
  ];
}

/** A setting's value in each file that has one, the deciding file first. */
export function readSetting(home: string, cwd: string, ...keys: string[]): { file: string; value: unknown }[] {
  return settingsFiles(home, cwd)
    .filter((file) => textOf(file).includes(keys.at(-1) ?? ''))
    .map((file) => ({ file, value: at(parseJsonWithComments(textOf(file)), ...keys) }))
    .filter(({ value }) => value !== undefined)
    .reverse();
}
