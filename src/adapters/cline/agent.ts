// Cline, in a terminal or in its editor extension.
import { msg } from '../../base/message';
import type { Agent, Panel } from '../agent';
import { sessions } from './sessions';
import { HOME } from './store';

const EXTENSION = 'saoudrizwan.claude-dev';

/** Starts a new task with the prompt. */
const panel: Panel = {
  label: msg`Cline’s Panel`,
  icon: 'comment-discussion',
  availability: (editor) => Promise.resolve(editor.hasExtension(EXTENSION) ? 'installed' : 'absent'),
  open: (editor, prompt) => editor.openLink(EXTENSION, '/task', `prompt=${encodeURIComponent(prompt)}`),
};

export const cline: Agent = {
  id: 'cline',
  name: 'Cline',
  home: HOME,
  sessions,
  // The CLI passes the first to its commands. The extension sets the second in the terminals that it opens for them.
  shell: { variables: ['CLINE_CONNECTOR_CLI_LAUNCH', 'CLINE_ACTIVE'], isPowerShell: () => true },
  files: { own: ['.cline', '.clinerules'] },
  // Without the flag, a prompt runs unattended in yolo mode.
  terminal: { command: 'cline', promptFlags: ['--tui'] },
  panel,
  startAfresh: 'start a new task',
  compact: { command: '/compact', takesInstruction: false },
};
