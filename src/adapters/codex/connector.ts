// What Codex needs in a project's settings in order to call Baton.
import { msg } from '../../base/message';
import { posixHook, powerShellHook, serverCommand, TOOL_SECONDS } from '../common/settings/commands';
import { hookGroups, jsonSettings } from '../common/settings/json-settings';
import type { Connector } from '../connector';
import { serverIn, withoutServer, withServer, type TomlValues } from './server-table';

const ID = 'codex';
const EVENTS = ['SessionStart', 'UserPromptSubmit', 'PostToolUse', 'PreCompact', 'Stop', 'SessionEnd'];
const CONFIG = '.codex/config.toml';

export const codexConnector: Connector = {
  id: ID,
  word: 'codex',
  name: 'Codex',
  agents: [ID],
  files: [
    jsonSettings({ name: '.codex/hooks.json', provides: 'hooks', isReadFromMain: true }, (isPortable) =>
      hookGroups(EVENTS, {
        command: posixHook(ID, isPortable),
        // Codex runs this instead on Windows.
        ...((isPortable || process.platform === 'win32') && { commandWindows: powerShellHook(ID, isPortable) }),
      }),
    ),
    {
      name: CONFIG,
      provides: 'tools',
      add: (old, { isPortable }) => ({ text: withServer(CONFIG, old, serverTable(isPortable)), added: [] }),
      remove: (old) => withoutServer(CONFIG, old),
      isInstalled: (text) => serverIn(CONFIG, text) !== undefined,
    },
  ],
  tools: 'approved',
  nextStep: msg`Codex skips hooks, with no message, until you have reviewed them. Run \`codex\` in this folder, trust the folder, and trust the hooks when it says “Hooks need review”.`,
  troubleshooting: msg`Codex skips hooks, with no message, until you have reviewed them. Run \`codex\` in this folder, trust the folder and the hooks, and send a message.`,
  addServer: (baton) => `codex mcp add baton -- ${baton} mcp`,
};

/** Codex gives a server only the variables that its table names. */
export function serverTable(isPortable: boolean, variables: readonly string[] = []): TomlValues {
  return {
    ...serverCommand(isPortable),
    env_vars: ['BATON_HOME', 'CODEX_HOME', ...variables],
    default_tools_approval_mode: 'approve',
    tool_timeout_sec: TOOL_SECONDS,
  };
}
