// Offers the MCP server to the editor's own agent.
import * as vscode from 'vscode';
import { version } from '../../package.json';
import { launch } from '../base/stable-cli';
import type { Workspace } from './workspace';

/** As VS Code 1.101 added it. The types are those of the oldest editor that Baton supports. */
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

/** One server for each trusted folder that has state files. `cli` settles once the launcher is installed. */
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
        return served().map(({ label, root }) => {
          const { command, args } = launch(['-C', root, 'mcp', '--no-session']);
          return new api.McpStdioServerDefinition(label, command, args, {}, version);
        });
      },
    }),
  );
}
