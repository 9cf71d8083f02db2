// Gemini CLI.
import type { Agent } from '../agent';
import { sessions } from './sessions';

export const geminiCli: Agent = {
  id: 'gemini-cli',
  name: 'Gemini CLI',
  // The variable replaces the user's home folder, not `.gemini` inside it.
  home: { variable: 'GEMINI_CLI_HOME', folder: '', setting: 'geminiHome' },
  sessions,
  shell: { sessionVariable: 'GEMINI_SESSION_ID', variables: ['GEMINI_CLI'], isPowerShell: () => true },
  files: {
    own: ['.gemini'],
    instructions: ['GEMINI.md'],
    importers: { files: ['GEMINI.md'], isAlwaysCreated: false },
    environment: ['.gemini/.env'],
  },
  terminal: { command: 'gemini', promptFlags: ['--prompt-interactive'] },
  startAfresh: 'run /clear',
  compact: { command: '/compress', takesInstruction: false },
};
