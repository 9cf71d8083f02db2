// Codex, in a terminal or in its editor extension.
import { stringAt } from '../../base/json';
import type { Agent } from '../agent';
import { sessions } from './sessions';

export const codex: Agent = {
  id: 'codex',
  name: 'Codex',
  home: { variable: 'CODEX_HOME', folder: '.codex', setting: 'codexHome' },
  sessions,
  shell: {
    sessionVariable: 'CODEX_THREAD_ID',
    variables: ['CODEX_THREAD_ID', 'CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED'],
    isPowerShell: () => true,
  },
  files: { own: ['.codex'], notesFolder: '.codex', environment: ['.codex/config.toml'] },
  terminal: { command: 'codex', promptFlags: [] },
  startAfresh: 'run /clear',
  compact: { command: '/compact', takesInstruction: false },
  mcpCaller: (meta) => ({ session: stringAt(meta, 'sessionId') }),
};
