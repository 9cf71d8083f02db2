// Runs inside the extension host, and reports its heap while the meter and the views are updated.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import * as vscode from 'vscode';
import type { TestApi } from '../../src/editor/extension';
import { TestProject } from '../../test/support/project';
import { ClaudeTranscript } from '../../test/support/transcripts';

export async function run() {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const api: TestApi = await vscode.extensions.getExtension('baton.baton-handoff')?.activate();
  await vscode.commands.executeCommand('workbench.view.extension.baton');
  await api.workspace.reload();
  const shop = new TestProject(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? '');
  const session = new ClaudeTranscript(shop.dir).prompt('Add refunds');
  const lines = [];
  for (let count = 1; count <= 10_000; count++) {
    const tokens = 20_000 + (count % 50) * 4000;
    session.reply(tokens);
    await api.meter.update();
    assert.equal(api.meter.shown?.session.tokens, tokens);
    if (count % 20 === 0) await api.workspace.reload();
    if (count % 2000 > 0) continue;
    collect();
    lines.push(`${(process.memoryUsage().heapUsed / 1e6).toFixed(1).padStart(7)} MB  after ${count} updates`);
  }
  writeFileSync(path.join(process.env.BATON_TEST_RESULTS ?? '', 'report.txt'), lines.join('\n'));
}
