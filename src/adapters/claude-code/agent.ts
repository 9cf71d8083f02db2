// Claude Code, in a terminal or in its editor extension.
import { stringAt } from '../../base/json';
import { msg } from '../../base/message';
import type { Agent } from '../agent';
import { linkPanel } from '../common/link-panel';
import { sessionOfProcess } from './processes';
import { sessions } from './sessions';
import { HOME } from './settings';
import { isPowerShell } from './shell';

/** Puts the prompt in the input box, for the user to send. */
const panel = linkPanel(msg`Claude’s Panel`, 'anthropic.claude-code', '/open');

export const claudeCode: Agent = {
  id: 'claude-code',
  name: 'Claude Code',
  home: HOME,
  sessions,
  shell: {
    sessionVariable: 'CLAUDE_CODE_SESSION_ID',
    // Not CLAUDECODE, which its editor extensions also set in the user's terminals.
    variables: ['CLAUDE_CODE_SESSION_ID', 'CLAUDE_CODE_CHILD_SESSION'],
    isPowerShell,
  },
  files: {
    own: ['.claude'],
    instructions: ['CLAUDE.md', 'CLAUDE.local.md', '.claude/CLAUDE.md'],
    // It ignores AGENTS.md as soon as CLAUDE.md or a user's CLAUDE.local.md exists.
    importers: { files: ['CLAUDE.md', '.claude/CLAUDE.md'], isAlwaysCreated: true },
    privateRoutine: '.claude/rules/baton.md',
    notesFolder: '.claude',
    worktrees: '.claude/worktrees',
    environment: ['.claude/settings.json', '.claude/settings.local.json'],
  },
  terminal: { command: 'claude', promptFlags: [] },
  panel,
  startAfresh: 'run /clear',
  compact: { command: '/compact', takesInstruction: true },
  mcpCaller: (meta, home) => ({
    session: sessionOfProcess(home, process.ppid),
    callId: stringAt(meta, 'claudecode/toolUseId'),
  }),
};
