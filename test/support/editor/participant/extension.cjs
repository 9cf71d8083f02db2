// An extension that stands in for Copilot in the editor's chat. It reports the tokens that a prompt asks for, as
// Copilot reports them for some models.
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
  chat.createChatParticipant('scripted.agent', ({ prompt }, _context, response) => {
    response.markdown(`Answered “${prompt.split('\n')[0]}”.`);
    const tokens = /in (\d+) tokens$/.exec(prompt)?.[1];
    return tokens ? { metadata: { promptTokens: Number(tokens) - 500, outputTokens: 500 } } : {};
  });
};
