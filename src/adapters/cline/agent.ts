// Cline, in a terminal or in its editor extension.
import { stringAt } from '../../base/json';
import { msg } from '../../base/message';
import { isInside } from '../../base/paths';
import type { Agent } from '../agent';
import { linkPanel } from '../common/link-panel';
import { sessions } from './sessions';
import { HOME, runningSessions, sessionsFolder } from './store';

/** The CLI passes the first to its commands. The extension sets the second in the terminals that it opens for them. */
const SHELL_VARIABLES = ['CLINE_CONNECTOR_CLI_LAUNCH', 'CLINE_ACTIVE'];

/** Starts a new task with the prompt. */
const panel = linkPanel(msg`Cline’s Panel`, 'saoudrizwan.claude-dev', '/task');

export const cline: Agent = {
  id: 'cline',
  name: 'Cline',
  home: HOME,
  sessions,
  shell: { variables: SHELL_VARIABLES, findSession, isPowerShell: () => true },
  files: { own: ['.cline', '.clinerules'] },
  // Without the flag, a prompt runs unattended in yolo mode.
  terminal: { command: 'cline', promptFlags: ['--tui'] },
  panel,
  startAfresh: 'start a new task',
  compact: { command: '/compact', takesInstruction: false },
};

/** Its shell gets no session id, so this is the session that is in a turn here. */
function findSession(home: string): string | undefined {
  if (!SHELL_VARIABLES.some((name) => process.env[name])) return undefined;
  const isHere = (manifest: unknown): boolean => isInside(stringAt(manifest, 'cwd') ?? '', process.cwd());
  return runningSessions(sessionsFolder(home), isHere)[0];
}
