// GitHub Copilot CLI.
import type { Agent } from '../agent';
import { sessions } from './sessions';
import { HOME } from './store';

const SESSION_VARIABLE = 'COPILOT_AGENT_SESSION_ID';

export const copilotCli: Agent = {
  id: 'copilot-cli',
  name: 'Copilot CLI',
  home: HOME,
  sessions,
  shell: { sessionVariable: SESSION_VARIABLE, variables: [SESSION_VARIABLE, 'COPILOT_CLI'], isPowerShell: () => true },
  files: {
    own: ['.github/copilot'],
    instructions: ['.github/copilot-instructions.md'],
    // It reads Claude Code's rules too.
    privateRoutine: '.claude/rules/baton.md',
  },
  terminal: { command: 'copilot', promptFlags: ['--interactive'] },
  startAfresh: 'run /clear',
  compact: { command: '/compact', takesInstruction: true },
  // It starts its MCP servers again for each session, so the variable is never stale.
  mcpCaller: () => ({ session: process.env[SESSION_VARIABLE] || undefined }),
};
