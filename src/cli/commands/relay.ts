// `baton relay`, which only Claude Code's mod calls. It prints the prompt if the relay goes ahead, and a line for the user.
import { Argument } from '@commander-js/extra-typings';
import { readHookCache } from '../../agent/hook/cache';
import { takeDeclined } from '../../agent/hook/relay';
import { relayPrompt } from '../../agent/relay/prompt';
import { cancelRelay, reviewRelay, startRelay } from '../../agent/relay/start';
import { localize } from '../../base/localize';
import { msg } from '../../base/message';
import { openProject } from '../../git/project';
import type { Cli } from '../cli';

const STEPS = { peek: reviewRelay, take: startRelay, cancel: cancelRelay };

export function addRelay(cli: Cli): void {
  cli.program
    .command('relay', { hidden: true })
    .addArgument(new Argument('<step>').choices(['peek', 'take', 'cancel'] as const))
    .argument('<session>')
    .action(async (step, session) => {
      // The session's hooks have found its project. Without them there is no relay.
      const root = readHookCache({ session, subagent: undefined })?.root;
      if (root === undefined) return;
      const project = await openProject(root);
      const relay = (await STEPS[step](project, session))?.data;
      if (!relay) return;
      const isDeclined = relay.state === 'declined';
      const message = isDeclined
        ? await takeDeclined(project, session)
        : msg`Going on in session ${relay.number}. Press Esc to stay in this one.`;
      const prompt = isDeclined ? undefined : await relayPrompt(relay);
      cli.report({ json: true }, { prompt, message: message && localize(message) }, []);
    });
}
