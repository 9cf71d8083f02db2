// Copilot Chat relays in a new chat, which the editor opens.
import { END_TURN, type RelayRoute } from '../relay';

export const copilotChatRelay: RelayRoute = {
  agent: 'copilot-chat',
  trigger: { by: 'editor' },
  instruction: END_TURN,
  obstacle: () => undefined,
};
