// An extension that tidies the shared window between tests. It takes requests on loopback, and writes its address
// beside the workspace file.
const { writeFileSync } = require('node:fs');
const { createServer } = require('node:http');
const { json } = require('node:stream/consumers');
const { commands, env, window, workspace } = require('vscode');

const TIDYING = [
  'workbench.action.closeQuickOpen',
  'workbench.action.closeAllGroups',
  'workbench.action.terminal.killAll',
  'workbench.action.closePanel',
  'testing.clearTestResults',
  'resetGettingStartedProgress',
  'baton.clearFilter',
  'baton.removeApiKey',
  'notifications.clearAll',
  'workbench.view.extension.baton',
];

const requests = {
  /** `null` removes a setting. */
  async configure(settings) {
    for (const [key, value] of Object.entries(settings)) {
      await workspace.getConfiguration().update(key, value ?? undefined, true);
    }
  },

  async tidy() {
    while (window.tabGroups.all.some(({ tabs }) => tabs.some(({ isDirty }) => isDirty))) {
      await commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    }
    for (const command of TIDYING) await commands.executeCommand(command);
    // The status bar shows only the newest message.
    window.setStatusBarMessage('');
    await env.clipboard.writeText('');
  },
};

exports.activate = () => {
  const file = workspace.workspaceFile?.fsPath;
  if (!file?.endsWith('shared.code-workspace')) return;
  const server = createServer((request, response) => {
    json(request)
      .then(({ name, argument }) => requests[name](argument))
      .then(
        () => response.end(),
        (/** @type {unknown} */ error) => response.writeHead(500).end(String(error)),
      );
  });
  server.listen(0, '127.0.0.1', () => writeFileSync(`${file}.address`, `http://127.0.0.1:${server.address().port}`));
};
