// Asks the user about a command that `--allow` does not cover, and waits for as long as that takes.
import { setTimeout as sleep } from 'node:timers/promises';
import { maskCommand, maskKnown } from '../../../base/secrets';
import { stampNow } from '../../../base/stamp';
import { quoted, visibly } from '../../../base/text';
import { journalFile } from '../../../journal/journal';
import { openMatter, readMatters, withdrawApprovals, type Matter } from '../../../work/matters';
import { isAllowed } from './allow';
import type { Setting } from './setting';
import type { Store } from './store';

const LOOK_MS = 200;
const LONGEST_BYTES = 3500;
const [ONCE, ALWAYS, DENY] = ['Allow Once', 'Allow for This Run', 'Deny'];
const YES = /^(?:allow(?: once)?|approved?|y|yes|ok|允[许許]|同意|批准|是|好)[.!。！]?$/i;

/** `refusal` is for the model. It is `interrupted` if the run halts first, and then asked about again on resuming. */
export type Verdict = 'allowed' | 'interrupted' | { refusal: string };

export async function approve(setting: Setting, store: Store, call: string, command: string): Promise<Verdict> {
  const { run } = setting;
  const { allow, api } = run.plan;
  if (isAllowed(command, allow) || api?.approved.includes(command)) return 'allowed';
  if (Buffer.byteLength(visibly(command)) > LONGEST_BYTES) {
    return { refusal: 'This command needs approval, and is too long for a person to judge. Use the file tools.' };
  }
  const question = (await askedBefore(setting, store, call)) ?? (await ask(setting, store, call, command));
  const shown = maskCommand(maskKnown(visibly(command), [setting.endpoint.key]));
  const closed = await run.waitForUser(
    `A command waits for your approval: \`baton answer ${question} allow\`, or \`deny\`. It is: ${shown}`,
    () => untilClosed(setting, question),
  );
  if (!closed) {
    // Only a paused run is sure to come back to this call.
    if (run.wanted?.state !== 'paused') await withdrawApprovals(run.project);
    return 'interrupted';
  }
  const answer = closed.answer ?? DENY;
  const isForGood = answer.toLowerCase() === ALWAYS.toLowerCase();
  if (isForGood && api) await run.pin({ api: { ...api, approved: [...api.approved, command] } });
  if (isForGood || YES.test(answer)) return 'allowed';
  return { refusal: `The user did not allow this command, so it was not run. Their answer: ${quoted(answer, 4000)}` };
}

/** A question that was withdrawn has not been refused. */
async function askedBefore({ run }: Setting, store: Store, call: string): Promise<string | undefined> {
  const question = store.history.calls.get(call)?.question;
  const matter = (await readMatters(run.project)).find(({ id }) => id === question);
  return matter?.closed?.answer === null ? undefined : matter?.id;
}

async function ask({ run }: Setting, store: Store, call: string, command: string): Promise<string> {
  const { id } = await openMatter(run.project, {
    kind: 'question',
    text: `Allow this command? ${visibly(command)}`,
    options: [ONCE, ALWAYS, DENY],
    isApproval: true,
  });
  await store.append({ type: 'asked', call, question: id });
  return id;
}

async function untilClosed({ run, signal, onEvent }: Setting, question: string): Promise<Matter['closed']> {
  for (let stamp = ''; !signal.aborted;) {
    await sleep(LOOK_MS);
    onEvent({ type: 'alive' });
    const now = stampNow([journalFile(run.project)]);
    if (now === stamp) continue;
    stamp = now;
    const matter = (await readMatters(run.project)).find(({ id }) => id === question);
    if (matter?.closed !== null) return matter?.closed ?? { by: 'person', answer: null };
  }
  return null;
}
