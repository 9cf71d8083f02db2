// Baton's part of a project's `.codex/config.toml`: the MCP server, and the feature that a relay needs.
import { FileError } from '../../base/errors';
import { at } from '../../base/json';
import { msg } from '../../base/message';
import { serverCommand, TOOL_SECONDS } from '../common/settings/commands';
import type { SettingsFile } from '../connector';
import { RESET_TOOL } from './relay';
import { tableIn, withoutTable, withTable, type TomlTable, type TomlValues } from './toml-table';

const NAME = '.codex/config.toml';
const SERVER: TomlTable = {
  path: ['mcp_servers', 'baton'],
  mark: '# Added by Baton. `baton disconnect codex` removes it.',
};
const FEATURE: TomlTable = {
  path: ['features', 'token_budget'],
  mark: '# Added by Baton, for its relay. `baton connect codex --no-relay` removes it.',
};
/** Codex's own guidance would have the model keep a second set of notes, and clear its context when it likes. */
const GUIDANCE = `Baton watches your context window, and tells you when to hand off. Call ${RESET_TOOL} only when it says so.`;

export const CONFIG_FILE: SettingsFile = {
  name: NAME,
  provides: 'tools',
  add(old = '', { isPortable, relay }) {
    const text = withServer(old, serverTable(isPortable));
    return { text: relay ? withFeature(text) : withoutTable(NAME, text, FEATURE), added: [] };
  },
  remove: (old) => withoutTable(NAME, withoutTable(NAME, old, FEATURE), SERVER),
  isInstalled: (text) => tableIn(NAME, text, SERVER) !== undefined,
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

/** An existing table with the same command is kept, including whatever the user has added to it. */
function withServer(old: string, values: TomlValues): string {
  const present = tableIn(NAME, old, SERVER);
  if (present !== undefined && !old.includes(SERVER.mark)) {
    const message = msg`"mcp_servers.baton" is not Baton’s, so nothing was written. Rename or remove it.`;
    throw new FileError(NAME, null, message);
  }
  const starts = (server: unknown): string => JSON.stringify([at(server, 'command'), at(server, 'args')]);
  return starts(present) === starts(values) ? old : withTable(NAME, old, SERVER, values);
}

function withFeature(old: string): string {
  const present = tableIn(NAME, old, FEATURE);
  if (present === undefined) return withTable(NAME, old, FEATURE, { enabled: true, guidance_message: GUIDANCE });
  if (present === true || at(present, 'enabled') === true) return old;
  const message = msg`"features.token_budget" is turned off, and a relay needs it. Remove that setting. Nothing was written.`;
  throw new FileError(NAME, null, message);
}
