// Whether an agent's plugin, which gives it hooks and tools without Connect, works in a project.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { checkoutOf } from '../../adapters/common/checkout';
import type { Connector } from '../../adapters/connector';
import { CONFIG_FILE, LOCAL_CONFIG_FILE } from '../../base/config-defaults';
import { msg, type Text } from '../../base/message';
import { foldersUp } from '../../base/paths';

/** `silent` means that the plugin is enabled, but the project has not opted in. */
export function pluginState({ plugin }: Connector, root: string): 'absent' | 'silent' | 'active' {
  if (!plugin?.isEnabled(root)) return 'absent';
  return optInFiles(root).some((file) => existsSync(file)) ? 'active' : 'silent';
}

/** For after Disconnect, which does not stop the plugin. */
export function describeActivePlugin(connector: Connector, root: string): Text[] {
  const { name, plugin } = connector;
  return plugin && pluginState(connector, root) === 'active'
    ? [msg`Baton’s plugin still gives ${name} hooks and tools here. To stop that, run \`${plugin.disableHere}\`.`]
    : [];
}

/** The files that `pluginState` depends on. */
export function pluginInputs({ plugin }: Connector, root: string): string[] {
  return plugin ? [...plugin.settingsFiles(root), ...optInFiles(root)] : [];
}

/** `baton init` always writes one of them. `plugin/scripts/project.sh` applies the same rule. */
function optInFiles(root: string): string[] {
  return Array.from(foldersUp(root, checkoutOf(root).top)).flatMap((folder) =>
    [CONFIG_FILE, LOCAL_CONFIG_FILE].map((name) => path.join(folder, name)),
  );
}
