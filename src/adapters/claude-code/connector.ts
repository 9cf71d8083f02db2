// What Claude Code needs in a project's settings in order to call Baton.
import os from 'node:os';
import path from 'node:path';
import { arrayAt, stringAt } from '../../base/json';
import { msg, type Text } from '../../base/message';
import { batonHome } from '../../base/paths';
import { jsonOf } from '../common/files';
import { isHookCommand, posixHook, powerShellHook } from '../common/settings/commands';
import { disabledHooks } from '../common/settings/disabled-hooks';
import type { JsonEntry } from '../common/settings/json-entries';
import { arrayElement, hookGroups, jsonSettings, MCP_FILE } from '../common/settings/json-settings';
import type { Connector } from '../connector';
import { resolveHome } from '../home';
import { MOD_FILES } from './mod-files';
import { claudePlugin } from './plugin';
import { HOME, settingsFiles } from './settings';
import { isPowerShell } from './shell';

const ID = 'claude-code';
const SETTINGS = '.claude/settings.local.json';
/** A command can damage the feature list and then fail, so the failures of tools are included. */
const EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PostToolUse',
  'PreCompact',
  'Stop',
  'SessionEnd',
  'PostToolUseFailure',
];

export const claudeConnector: Connector = {
  id: ID,
  word: 'claude',
  name: 'Claude Code',
  agents: [ID],
  files: [
    jsonSettings({ name: SETTINGS, provides: 'hooks', isPersonal: true }, (isPortable) => [
      ...hookEntries(isPortable),
      // Users may remove the permission, to be asked each time.
      { ...arrayElement(['permissions', 'allow'], 'mcp__baton'), isOptional: true },
      arrayElement(['enabledMcpjsonServers'], 'baton'),
      ...(isPortable ? [] : homeVariable()),
    ]),
    MCP_FILE,
  ],
  tools: 'approved',
  relay: {
    about: msg`For the relay, a mod runs /clear in place. The model, the permission mode and background shells stay.`,
    needs: [SETTINGS],
    files: MOD_FILES,
  },
  nextStep: msg`Start Claude Code again in this folder, and trust the folder if it asks.`,
  troubleshooting: msg`Claude Code reads hooks when it starts. Start it in this folder, and trust the folder if it asks.`,
  addServer: (baton) => `claude mcp add baton -- ${baton} mcp`,
  plugin: claudePlugin,
  obstacles: (root) => [
    ...disabledHooks('Claude Code', settingsFiles(resolveHome(HOME), root)),
    ...(isPowerShell() ? hooksForBash(root) : []),
  ],
};

/**
 * A hook has one command for all systems, so a shared file keeps the one for `sh`. Naming PowerShell keeps it working
 * if Git Bash is installed later. The releases that do not know `shell` all required Git Bash.
 */
export function hookEntries(isPortable: boolean, inPowerShell = isPowerShell()): JsonEntry[] {
  return inPowerShell && !isPortable
    ? hookGroups(EVENTS, { command: powerShellHook(ID, false), shell: 'powershell' })
    : hookGroups(EVENTS, { command: posixHook(ID, isPortable) });
}

/** Lets a shared `.mcp.json` find a `BATON_HOME` that is not the default. */
function homeVariable(): JsonEntry[] {
  const home = path.resolve(batonHome());
  if (home === path.join(os.homedir(), '.baton')) return [];
  return [{ path: ['env', 'BATON_HOME'], inArray: false, value: home, recognises: (found) => found === home }];
}

function hooksForBash(root: string): Text[] {
  const groups = arrayAt(jsonOf(path.join(root, SETTINGS)), 'hooks', 'SessionStart');
  const needsBash = groups
    .flatMap((group) => arrayAt(group, 'hooks'))
    .some((hook) => isHookCommand(stringAt(hook, 'command')) && stringAt(hook, 'shell') !== 'powershell');
  return needsBash
    ? [msg`The hooks in ${SETTINGS} need Git Bash. Install it, or keep that file out of git and connect again.`]
    : [];
}
