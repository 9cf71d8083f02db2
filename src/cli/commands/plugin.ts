// What the scripts in `plugin/` ask of the command line. No person needs these, so the help leaves them out.
import { CONNECTORS } from '../../adapters/registry';
import { msg } from '../../base/message';
import { installStableCli, launcherPath } from '../../base/stable-cli';
import type { Cli } from '../cli';

export function addPlugin(cli: Cli): void {
  const plugin = cli.program.command('plugin', { hidden: true });
  plugin.command('install').action(async () => {
    await installStableCli(__dirname);
    cli.report({}, {}, [msg`Baton’s command is installed at ${launcherPath()}.`]);
  });
  // Exits 0 if the agent gets Baton's tools without the plugin.
  plugin.command('has-server').action(async () => {
    const folder = await cli.startFolder();
    if (!CONNECTORS.some((connector) => connector.plugin?.hasOtherServer(folder))) cli.exitCode = 1;
  });
}
