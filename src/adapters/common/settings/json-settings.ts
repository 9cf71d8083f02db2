// A JSON settings file that Baton shares with the user, and the entries that most agents have in common.
import { arrayAt, stringAt } from '../../../base/json';
import type { SettingsFile } from '../../connector';
import { isHookCommand, isServerCommand, serverCommand, TOOL_SECONDS } from './commands';
import { hasEntry, withEntries, withoutEntries, type JsonEntry } from './json-entries';

export function jsonSettings(
  file: Pick<SettingsFile, 'name' | 'provides' | 'isPersonal' | 'isReadFromMain'>,
  entries: (isPortable: boolean) => JsonEntry[],
): SettingsFile {
  const { name } = file;
  return {
    ...file,
    add: (old, { isPortable, formatting, earlier }) => withEntries(name, old, entries(isPortable), formatting, earlier),
    remove: (old, added) => withoutEntries(name, old, entries(false), added),
    isInstalled: (text) => entries(true).every((entry) => entry.isOptional || hasEntry(name, text, entry)),
  };
}

/** For each event, a group of hooks that has only this one. */
export function hookGroups(events: readonly string[], command: object, matcher?: string): JsonEntry[] {
  const hook = { type: 'command', ...command };
  const isHook = (value: unknown): boolean => isHookCommand(stringAt(value, 'command'));
  return events.map((event) => ({
    path: ['hooks', event],
    inArray: true,
    value: { ...(matcher !== undefined && { matcher }), hooks: [hook] },
    recognises(group) {
      const [only, ...others] = arrayAt(group, 'hooks');
      return others.length === 0 && isHook(only);
    },
    member: { key: 'hooks', value: hook, recognises: isHook },
    // Without it, a session ends by inactivity.
    isOptional: event === 'SessionEnd',
  }));
}

/** `options` are the agent's own keys for a server. */
export function serverEntry(isPortable: boolean, options: object = {}): JsonEntry {
  const value = { ...serverCommand(isPortable), ...options };
  return { path: ['mcpServers', 'baton'], inArray: false, value, recognises: isServerCommand };
}

export function arrayElement(path: string[], value: string): JsonEntry {
  return { path, inArray: true, value, recognises: (found) => found === value };
}

/** Several agents load the servers in this file. */
export const MCP_FILE = jsonSettings({ name: '.mcp.json', provides: 'tools' }, (isPortable) => [
  serverEntry(isPortable, { timeout: TOOL_SECONDS * 1000 }),
]);
