// Gemini CLI relays when the hook at the end of a turn tells it to clear its context and to go on.
import { ancestorNamed, isAtTerminal } from '../../base/ancestors';
import { msg } from '../../base/message';
import { END_TURN, type RelayRoute } from '../relay';

export const geminiRelay: RelayRoute = {
  agent: 'gemini-cli',
  trigger: {
    by: 'hook',
    answer: (reason) =>
      JSON.stringify({
        decision: 'block',
        reason,
        systemMessage: 'Baton: going on in a fresh context.',
        hookSpecificOutput: { hookEventName: 'AfterAgent', clearContext: true },
      }),
  },
  instruction: END_TURN,
  obstacle() {
    // Neither its hooks nor its transcript say whether a session is interactive.
    const gemini = ancestorNamed('gemini');
    if (!gemini) return msg`Baton cannot tell whether this session is interactive.`;
    const hasPrompt = gemini.args.some((word) => /^(?:-p|--prompt)(?:=|$)/.test(word));
    return hasPrompt || !isAtTerminal(gemini.pid) ? msg`This is a one-shot run.` : undefined;
  },
};
