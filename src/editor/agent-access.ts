// Gives agents access to Baton: the `baton` command in terminals, and the MCP server for the editor's own agent.
import path from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { version } from '../../package.json';
import { AGENTS } from '../adapters/registry';
import { messageOf } from '../base/errors';
import { batonHome } from '../base/paths';
import { installStableCli, launcherPath, stableCliPath } from '../base/stable-cli';
import type { Workspace } from './workspace';

/** Makes `baton` available to agents. The CLI is copied, because the extension's folder changes with each version. */
export async function installLauncher(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Promise<string> {
  context.environmentVariableCollection.description = t('Puts the `baton` command on the PATH');
  context.environmentVariableCollection.append('PATH', path.delimiter + path.dirname(launcherPath()));
  try {
    await installStableCli(context.asAbsolutePath('dist'));
  } catch (error) {
    log.error(`The baton command could not be installed: ${messageOf(error)}`);
  }
  return launcherPath();
}

/** The MCP API of VS Code 1.101. `@types/vscode` lacks it, because it matches the oldest supported editor. */
interface McpApi {
  McpStdioServerDefinition: new (
    label: string,
    command: string,
    args: string[],
    env: object,
    version: string,
  ) => object;
  lm: {
    registerMcpServerDefinitionProvider(
      id: string,
      provider: {
        onDidChangeMcpServerDefinitions: vscode.Event<void>;
        provideMcpServerDefinitions(): Promise<object[]>;
      },
    ): vscode.Disposable;
  };
}

function hasMcp(api: typeof vscode): api is typeof vscode & McpApi {
  return 'McpStdioServerDefinition' in api && 'registerMcpServerDefinitionProvider' in api.lm;
}

/** One server for each trusted folder that has state files. `cli` resolves once the launcher is installed. */
export function provideMcpServers(workspace: Workspace, cli: Promise<unknown>): vscode.Disposable {
  const api = vscode;
  if (!hasMcp(api)) return vscode.Disposable.from();
  const served = (): { label: string; root: string }[] =>
    workspace.folders.flatMap(({ name, status }) =>
      status && vscode.workspace.isTrusted && Object.values(status.sources).some(({ file }) => file !== undefined)
        ? [{ label: workspace.folders.length > 1 ? `Baton (${name})` : 'Baton', root: status.project.root }]
        : [],
    );
  const changed = new vscode.EventEmitter<void>();
  let announced = '[]';
  return vscode.Disposable.from(
    changed,
    workspace.onDidChange(() => {
      const now = JSON.stringify(served());
      if (now !== announced) changed.fire();
      announced = now;
    }),
    api.lm.registerMcpServerDefinitionProvider('baton', {
      onDidChangeMcpServerDefinitions: changed.event,
      async provideMcpServerDefinitions() {
        await cli;
        // Not through the launcher: on Windows, cmd.exe would interpret a folder such as `C:\R&D`.
        const env = { ELECTRON_RUN_AS_NODE: '1', BATON_HOME: batonHome() };
        const own = AGENTS.find((agent) => 'recordWindow' in agent);
        const caller = own ? ['--agent', own.id] : ['--no-session'];
        return served().map(({ label, root }) => {
          const args = [stableCliPath(), '-C', root, 'mcp', ...caller];
          return new api.McpStdioServerDefinition(label, process.execPath, args, env, version);
        });
      },
    }),
  );
}
