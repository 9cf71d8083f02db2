// Gemini CLI.
import type { Agent } from '../agent';
import { resolveHome } from '../home';
import { callingSession } from './chats';
import { sessions } from './sessions';
import { HOME, readSetting } from './settings';

export const geminiCli: Agent = {
  id: 'gemini-cli',
  name: 'Gemini CLI',
  home: HOME,
  sessions,
  // Only its hooks get GEMINI_SESSION_ID.
  shell: { findSession: callingSession, variables: ['GEMINI_CLI'], isPowerShell: () => true },
  files: {
    own: ['.gemini'],
    instructions: ['GEMINI.md'],
    importers: { files: ['GEMINI.md'], isAlwaysCreated: false, configured: contextFiles },
    worktrees: '.gemini/worktrees',
    environment: ['.gemini/.env'],
  },
  terminal: { command: 'gemini', promptFlags: ['--prompt-interactive'] },
  startAfresh: 'run /clear',
  compact: { command: '/compress', takesInstruction: false },
  mcpCaller: (_meta, home) => ({ session: callingSession(home) }),
};

/** It reads these in addition to GEMINI.md. */
function contextFiles(root: string): string[] {
  const names = readSetting(resolveHome(HOME), root, 'context', 'fileName')[0]?.value;
  return [names].flat().filter((name) => typeof name === 'string');
}
