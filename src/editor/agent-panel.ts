// The editor as an agent's panel sees it.
import * as vscode from 'vscode';
import type { Editor } from '../adapters/agent';

export const EDITOR: Editor = {
  hasExtension: (id) => vscode.extensions.getExtension(id) !== undefined,
  hasCommand: async (id) => (await vscode.commands.getCommands(true)).includes(id),
  runCommand: async (id, ...args) => vscode.commands.executeCommand(id, ...args),
  openLink: (authority, path, query) =>
    EDITOR.runCommand('vscode.open', vscode.Uri.from({ scheme: vscode.env.uriScheme, authority, path, query })),
};
