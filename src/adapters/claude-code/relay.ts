// Claude Code relays through a mod, which runs /clear in place. Its source is `plugin/hooks/relay.ts`.
import { msg } from '../../base/message';
import { END_TURN, type RelayRoute } from '../relay';

export const claudeRelay: RelayRoute = {
  agent: 'claude-code',
  trigger: { by: 'mod' },
  instruction: END_TURN,
  obstacle() {
    // The mod sets it for the hooks. Only the mod can tell that it has loaded, and whether a person is at the prompt.
    switch (process.env.BATON_MOD) {
      case 'interactive':
        return undefined;
      case 'one-shot':
        return msg`This is a one-shot run.`;
      default:
        return msg`Baton’s mod is not running in this session. Start Claude Code again, with mods turned on.`;
    }
  },
};
