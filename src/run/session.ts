// Plays one session to its end: through rate limits, and up to its handoff.
import { setTimeout as sleep } from 'node:timers/promises';
import { handoffSteps } from '../agent/handoff-steps';
import threshold from '../agent/prompts/threshold.md';
import { describeDuration } from '../base/duration';
import { readJournal } from '../journal/journal';
import type { Step } from '../journal/run-records';
import { readStateFiles } from '../notes/state-files';
import { Conversation } from './conversation';
import { ENGINES } from './engines/engines';
import { promptFor } from './prompt';
import { Halt, type Run } from './run';

const FIRST_PAUSE_MS = 2000;
const LONGEST_PAUSE_MS = 15 * 60_000;
const MOST_ERRORS = 3;

export async function playSession(run: Run, step: Step): Promise<Pick<Step, 'ending' | 'said'>> {
  const { name, tellsOfThreshold, keepsConversation } = ENGINES[run.plan.engine];
  let conversation = new Conversation(run, step.session ?? undefined);
  let prompt = await promptFor(run, step);
  let [waits, errors] = [0, 0];
  for (;;) {
    const toolsBefore = conversation.tools;
    const end = await conversation.play(prompt);
    const { id = '', said, isPast } = conversation;
    // The session stays open, for the runner that resumes it.
    if (keepsConversation) run.haltIfWanted();
    if (run.signal.aborted) return { ending: 'cut-short', said };
    if (end) run.log(end.message);
    if (conversation.tools > toolsBefore) [waits, errors] = [0, 0];

    if (end?.cause === 'refused') {
      throw new Halt('stopped', `${name} was refused: ${end.message} Mend its key or login, then resume the run.`);
    }
    if (end?.cause === 'busy' || end?.cause === 'other') {
      if (end.cause === 'other' && ++errors >= MOST_ERRORS) {
        // The same conversation would only fail again.
        run.halt(new Halt('stopped', `${name} has failed ${errors} times in a row: ${end.message}`));
        return { ending: 'cut-short', said };
      }
      const pause = Math.min(Math.max(FIRST_PAUSE_MS * 2 ** waits++, end.retryAfterMs ?? 0), LONGEST_PAUSE_MS);
      await run.show(`Trying again in ${describeDuration(pause)}: ${end.message}`, 'waiting-for-result');
      await sleep(pause, undefined, { signal: run.signal }).catch(() => undefined);
      run.haltIfWanted();
      await run.show(`Trying ${name} again.`);
      if (conversation.tools === 0 && !keepsConversation) conversation = new Conversation(run);
      prompt =
        conversation.tools === 0 || keepsConversation
          ? await promptFor(run, step)
          : 'Baton: the service was interrupted. Carry on where you stopped.';
      continue;
    }
    if (end?.cause === 'silent') return { ending: 'finished', said: end.message };

    const hasHandedOff = (await readJournal(run.project)).latest('handoff', id) !== undefined;
    if (isPast && !tellsOfThreshold && !conversation.wasAsked && !hasHandedOff && step.role !== 'reviewer') {
      conversation.wasAsked = true;
      prompt = threshold + handoffSteps(run.project, await readStateFiles(run.project), id, 'baton', true);
      continue;
    }
    return { ending: isPast || end?.cause === 'spent' ? 'cut-short' : 'finished', said };
  }
}
