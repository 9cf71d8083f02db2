// OpenCode, and what it has in common with the agents that are built on it.
import type { Agent, AgentId, ProjectFiles } from '../agent';
import { textOf } from '../common/files';
import { recordedSessions, recordFolders } from './sessions';
import { CALLER_VARIABLE, sessionVariable } from './store';

export const opencode = agentWithPlugin('opencode', 'OpenCode', {
  own: ['.opencode', 'opencode.json', 'opencode.jsonc'],
});

/** `id` is also the agent's command. */
export function agentWithPlugin(id: AgentId, name: string, files: ProjectFiles): Agent {
  return {
    id,
    name,
    home: { variable: 'BATON_HOME', folder: '.baton' },
    sessions: recordedSessions(id, name),
    shell: {
      sessionVariable: sessionVariable(id),
      // Not OPENCODE, which is also set in the terminals that it opens for the user.
      variables: [sessionVariable(id)],
      isPowerShell: () => !/bash/i.test(process.env.SHELL ?? ''),
    },
    files,
    terminal: { command: id, promptFlags: ['--prompt'] },
    startAfresh: 'run /new',
    compact: { command: '/compact', takesInstruction: false },
    mcpCaller: () => ({ session: textOf(process.env[CALLER_VARIABLE] ?? '') || undefined }),
    storedFor: (home, root) => recordFolders(id, home, root),
  };
}
