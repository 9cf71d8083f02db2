// What Claude Code's settings say about Baton's plugin, which is in `plugin/` at the top of this repository.
import os from 'node:os';
import path from 'node:path';
import { arrayAt, at, isRecord } from '../../base/json';
import { foldersUp } from '../../base/paths';
import { checkoutOf } from '../common/checkout';
import { jsonOf } from '../common/files';
import { isServerCommand } from '../common/settings/commands';
import type { AgentPlugin } from '../connector';
import { resolveHome } from '../home';
import { HOME, readSettings, settingsFiles } from './settings';

/** The plugin's name, and its marketplace's. */
const PLUGIN = 'baton@baton';

export const claudePlugin: AgentPlugin = {
  settingsFiles: (root) => settingsFiles(resolveHome(HOME), root),
  isEnabled: (root) =>
    readSettings(resolveHome(HOME), root)
      .layers.map((layer) => at(layer, 'enabledPlugins', PLUGIN))
      .findLast((value) => value !== undefined) === true,
  disableHere: `claude plugin disable ${PLUGIN} --scope local`,
  hasOtherServer,
};

/** Claude Code takes servers from each `.mcp.json` above the folder, and from what `claude mcp add` has stored. */
function hasOtherServer(folder: string): boolean {
  const stored = jsonOf(path.join(process.env.CLAUDE_CONFIG_DIR || os.homedir(), '.claude.json'));
  const projects = [folder, checkoutOf(folder).main].map((root) => at(stored, 'projects', root));
  const declined = [...readSettings(resolveHome(HOME), folder).layers, ...projects].flatMap((settings) =>
    arrayAt(settings, 'disabledMcpjsonServers'),
  );
  const shared = Array.from(foldersUp(folder), (parent) => jsonOf(path.join(parent, '.mcp.json')));
  return (
    [stored, ...projects].flatMap(batonServers).length > 0 ||
    shared.flatMap(batonServers).some((name) => !declined.includes(name))
  );
}

function batonServers(settings: unknown): string[] {
  const servers = at(settings, 'mcpServers');
  return isRecord(servers) ? Object.keys(servers).filter((name) => isServerCommand(servers[name])) : [];
}
