// What Codex needs in a project's settings in order to call Baton.
import { msg } from '../../base/message';
import { posixHook, powerShellHook } from '../common/settings/commands';
import type { JsonEntry } from '../common/settings/json-entries';
import { hookGroups, jsonSettings } from '../common/settings/json-settings';
import type { Connector } from '../connector';
import { CONFIG_FILE } from './config-file';
import { RESET_TOOL } from './relay';

const ID = 'codex';
const EVENTS = ['UserPromptSubmit', 'PostToolUse', 'PreCompact', 'Stop', 'SessionEnd'];
/** By default Codex cuts a hook's text at 2,500 tokens. After a relay that has the user's requests as well as the brief. */
const START_TOKENS = 10_000;

export const codexConnector: Connector = {
  id: ID,
  word: 'codex',
  name: 'Codex',
  agents: [ID],
  files: [
    jsonSettings({ name: '.codex/hooks.json', provides: 'hooks', isReadFromMain: true }, hookEntries),
    CONFIG_FILE,
  ],
  tools: 'approved',
  relay: {
    about: msg`The relay turns on Codex’s experimental "token_budget" feature in this project, for its \`new_context\` tool. Codex then compacts without a summary.`,
    hasSideEffects: true,
    needs: ['.codex/hooks.json', CONFIG_FILE.name],
  },
  nextStep: msg`Codex skips hooks, with no message, until you have reviewed them. Run \`codex\` in this folder, trust the folder, and trust the hooks when it says “Hooks need review”.`,
  troubleshooting: msg`Codex skips hooks, with no message, until you have reviewed them. Run \`codex\` in this folder, trust the folder and the hooks, and send a message.`,
  addServer: (baton) => `codex mcp add baton -- ${baton} mcp`,
};

/** They are the same with and without a relay, because the user has to review every change to a hook. */
function hookEntries(isPortable: boolean): JsonEntry[] {
  const command = {
    command: posixHook(ID, isPortable),
    // Codex runs this instead on Windows.
    ...((isPortable || process.platform === 'win32') && { commandWindows: powerShellHook(ID, isPortable) }),
  };
  return [
    ...hookGroups(['SessionStart'], { ...command, additionalContextLimit: START_TOKENS }),
    ...hookGroups(EVENTS, command),
    ...hookGroups(['PreToolUse'], command, RESET_TOOL).map((entry) => ({ ...entry, isOptional: true })),
  ];
}
