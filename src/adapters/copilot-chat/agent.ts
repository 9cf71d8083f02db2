// Copilot Chat, the editor's own agent.
import { stringAt } from '../../base/json';
import type { Agent, Panel } from '../agent';
import { NEW_CHAT, nextChat, OPEN_CHAT } from './next-chat';
import { sessions } from './sessions';
import { EXTENSION } from './storage';
import { recordsBelow, recordWindow } from './workspaces';

const NAME = 'Copilot Chat';
/** In older editors only this one takes a prompt. In later ones it is an alias. */
const NEW_EDIT_SESSION = 'workbench.action.chat.newEditSession';
const INSTRUCTIONS = '.github/copilot-instructions.md';

const panel: Panel = {
  label: NAME,
  icon: 'copilot',
  async availability(editor) {
    // In a remote window the extension may run on the other machine, from where only its commands are seen.
    if (editor.hasExtension(EXTENSION) || (await editor.hasCommand('github.copilot.chat.explain'))) return 'installed';
    return (await editor.hasCommand(NEW_CHAT)) ? 'possible' : 'absent';
  },
  async open(editor, prompt) {
    // A new chat needs a view to appear in.
    await editor.runCommand(OPEN_CHAT);
    // The command itself sends the prompt, so none goes to the old chat if the user chooses to stay in that.
    const command = (await editor.hasCommand(NEW_EDIT_SESSION)) ? NEW_EDIT_SESSION : NEW_CHAT;
    await editor.runCommand(command, { inputValue: prompt });
  },
  relay: nextChat,
};

export const copilotChat: Agent = {
  id: 'copilot-chat',
  name: NAME,
  // It has no folder of its own. Baton's records say where the editor keeps the chats.
  home: { variable: 'BATON_HOME', folder: '.baton' },
  sessions,
  shell: { variables: ['COPILOT_AGENT'], isPowerShell: () => true },
  files: { own: [INSTRUCTIONS], instructions: [INSTRUCTIONS] },
  panel,
  recordWindow,
  storedFor: (_home, root) => Promise.resolve(recordsBelow(root).map(({ file }) => file)),
  startAfresh: 'start a new chat',
  compact: { command: '/compact', takesInstruction: true },
  mcpCaller: (meta) => ({ session: stringAt(meta, 'vscode.conversationId') }),
};
