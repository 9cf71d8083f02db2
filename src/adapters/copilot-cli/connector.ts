// What Copilot CLI and Copilot Chat need in a project in order to call Baton. They load the same hooks.
import path from 'node:path';
import { stringAt } from '../../base/json';
import { msg, type Text } from '../../base/message';
import { isHookCommand, posixHook, powerShellHook } from '../common/settings/commands';
import { disabledHooks } from '../common/settings/disabled-hooks';
import type { JsonEntry } from '../common/settings/json-entries';
import { jsonSettings, MCP_FILE } from '../common/settings/json-settings';
import type { Connector } from '../connector';
import { resolveHome } from '../home';
import { HOME } from './store';

const ID = 'copilot';
const HOOKS_FILE = '.github/hooks/baton.json';
/** Both Copilots know these in PascalCase. `PostToolUse` follows a shell command even if that has failed. */
const EVENTS = ['SessionStart', 'UserPromptSubmit', 'PostToolUse', 'PreCompact', 'Stop', 'SessionEnd'];

export const copilotConnector: Connector = {
  id: ID,
  word: ID,
  name: 'Copilot',
  agents: ['copilot-cli', 'copilot-chat'],
  files: [jsonSettings({ name: HOOKS_FILE, provides: 'hooks' }, hookEntries), MCP_FILE],
  tools: 'asked',
  relay: {
    about: msg`For the relay, the editor starts a new chat. Tools that you turned off for the old chat alone are on again there. Copilot CLI does not relay.`,
    hasSideEffects: true,
    needs: [HOOKS_FILE],
  },
  nextStep: msg`Start a new chat, or start Copilot CLI again and trust the folder. Copilot still asks before it uses a tool, until you allow it or run \`copilot --allow-tool baton\`.`,
  troubleshooting: msg`Start a new chat, or start Copilot CLI in this folder and trust the folder. Then send a message.`,
  addServer: (baton) => `copilot mcp add baton -- ${baton} mcp`,
  obstacles,
};

/** `bash` and `powershell` are the only keys for a platform that both read. */
function hookEntries(isPortable: boolean): JsonEntry[] {
  const value = {
    type: 'command',
    bash: posixHook(ID, isPortable),
    ...((isPortable || process.platform === 'win32') && { powershell: powerShellHook(ID, isPortable) }),
  };
  return EVENTS.map((event) => ({
    path: ['hooks', event],
    inArray: true,
    value,
    recognises: (hook) => isHookCommand(stringAt(hook, 'bash')),
    isOptional: event === 'SessionEnd',
  }));
}

function obstacles(root: string): Text[] {
  const own = ['settings.json', 'settings.local.json'].map((name) => path.join(root, '.github', 'copilot', name));
  return disabledHooks('Copilot CLI', [path.join(resolveHome(HOME), 'settings.json'), ...own]);
}
