// Claude Code relays through a mod, which runs /clear in place. Its source is `plugin/hooks/relay.ts`.
import { msg } from '../../base/message';
import { END_TURN, type RelayRoute } from '../relay';

export const claudeRelay: RelayRoute = {
  agent: 'claude-code',
  trigger: { by: 'mod' },
  instruction: END_TURN,
  obstacle() {
    const { CLAUDE_CODE_ENTRYPOINT: entryPoint = 'cli', BATON_MOD: mod } = process.env;
    if (entryPoint === 'sdk-cli') return msg`This is a one-shot run.`;
    // The mod sets it for the hooks, if a person is at the prompt. Nothing else shows that the mod has loaded.
    if (mod) return undefined;
    return entryPoint === 'cli'
      ? msg`Baton’s mod is not running in this session. Start Claude Code again in the project’s top folder, with mods turned on.`
      : msg`Claude Code relays only in a terminal.`;
  },
};
