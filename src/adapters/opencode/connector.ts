// The one file that OpenCode needs in a project. It only loads the plugin, so that the plugin is updated with Baton.
import path from 'node:path';
import { msg } from '../../base/message';
import { batonHome } from '../../base/paths';
import type { AgentId } from '../agent';
import { OWN_MARK, ownFile } from '../common/settings/own-file';
import type { Connector } from '../connector';

export const opencodeConnector = pluginConnector('opencode', 'OpenCode');

export function pluginConnector(id: AgentId, name: string): Connector {
  const nextStep = msg`${name} loads plugins when it starts. Start it again in this folder, and send a message.`;
  return {
    id,
    word: id,
    name,
    agents: [id],
    files: [ownFile({ name: `.${id}/plugins/baton.js`, provides: 'hooks' }, (isPortable) => loader(id, isPortable))],
    tools: 'approved',
    nextStep,
    troubleshooting: nextStep,
  };
}

/** The agent may have been started without the user's `BATON_HOME`. */
function loader(id: AgentId, isPortable: boolean): string {
  const home = isPortable ? '' : `process.env.BATON_HOME ||= ${JSON.stringify(path.resolve(batonHome()))};\n\n`;
  return `// ${OWN_MARK} It does nothing where Baton is not installed.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { resolve } from 'node:path';

${home}export async function Baton(host) {
  const home = process.env.BATON_HOME || resolve(homedir(), '.baton');
  const plugin = resolve(home, 'cli', 'opencode.js');
  return existsSync(plugin) ? createRequire(plugin)(plugin).start('${id}', host) : {};
}
`;
}
