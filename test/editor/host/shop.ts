// Gives each test its own copy of the project that the window was opened on.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import * as vscode from 'vscode';
import type { TestApi } from '../../../src/editor/extension';
import { eventually, folderWith } from '../../support/project';

const original = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? assert.fail('No folder is open');

export async function openShop() {
  const api: TestApi = await vscode.extensions.getExtension('baton.baton-handoff')?.activate();
  await api.reviews.close();
  await vscode.commands.executeCommand('workbench.action.closeAllEditors');
  api.sidebar.setFilter(undefined);

  const shop = folderWith({}, 'shop-api');
  cpSync(original, shop.dir, { recursive: true });
  const uri = vscode.Uri.file(shop.dir);
  // The editor refuses a change until it has confirmed the last one.
  await eventually(() => assert.ok(vscode.workspace.updateWorkspaceFolders(0, 1, { uri })));
  await eventually(() => {
    const [folder] = api.workspace.folders;
    assert.ok(folder?.key === uri.toString() && folder.status, 'the copy has not been read');
  });
  return { api, shop };
}
