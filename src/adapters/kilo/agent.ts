// Kilo, which is built on OpenCode and runs the same plugin.
import { agentWithPlugin } from '../opencode/agent';

export const kilo = agentWithPlugin('kilo', 'Kilo', {
  own: ['.kilo', '.kilocode', 'kilo.json', 'kilo.jsonc'],
  worktrees: '.kilo/worktrees',
});
