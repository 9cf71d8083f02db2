// An extension that stands in for Copilot in the editor's chat. It reports the tokens that a prompt asks for, as
// Copilot reports them for some models. A prompt "Go on until FILE" keeps its turn open until that file exists.
const { existsSync } = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const { chat, commands, lm } = require('vscode');

const MODEL = {
  id: 'model-1',
  name: 'Scripted Model',
  family: 'scripted',
  version: '1',
  maxInputTokens: 200_000,
  maxOutputTokens: 16_000,
  isDefault: true,
  isUserSelectable: true,
  capabilities: { toolCalling: true },
};

exports.activate = () => {
  lm.registerLanguageModelChatProvider('scripted', {
    provideLanguageModelChatInformation: () => [MODEL],
    provideLanguageModelChatResponse: () => Promise.resolve(),
    provideTokenCount: () => Promise.resolve(0),
  });
  commands.registerCommand('scripted.open', () =>
    commands.executeCommand('workbench.action.chat.open', { modelSelector: { vendor: 'scripted' } }),
  );
  commands.registerCommand('scripted.ask', () =>
    commands.executeCommand('workbench.action.chat.open', { mode: 'ask' }),
  );
  commands.registerCommand('scripted.agent', () =>
    commands.executeCommand('workbench.action.chat.newChat', { agentMode: true }),
  );
  chat.createChatParticipant('scripted.agent', async ({ prompt }, _context, response, token) => {
    response.markdown(`Answered “${prompt.split('\n')[0]}”.`);
    const awaited = /^Go on until (.+)$/.exec(prompt)?.[1];
    while (awaited && !existsSync(awaited) && !token.isCancellationRequested) await sleep(50);
    const tokens = /in (\d+) tokens$/.exec(prompt)?.[1];
    return tokens ? { metadata: { promptTokens: Number(tokens) - 500, outputTokens: 500 } } : {};
  });
};
