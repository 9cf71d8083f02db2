// Decides whether a command may run. `--allow` covers only simple shell syntax, and the user is asked about the rest.
import { setTimeout as sleep } from 'node:timers/promises';
import { english, msg } from '../../../base/message';
import { maskCommand, maskKnown } from '../../../base/secrets';
import { stampSync } from '../../../base/stamp';
import { escapeInvisible, quoted } from '../../../base/text';
import { journalFile } from '../../../journal/journal';
import { openPendingItem, readPendingItems, withdrawApprovals, type PendingItem } from '../../../work/pending-items';
import type { ConversationStore } from './conversation';
import type { ApiTurn } from './turn';

const POLL_MS = 200;
const MAX_COMMAND_BYTES = 3500;
/** Answers in the journal are compared with this English. */
const [ONCE, ALWAYS, DENY] = [msg`Allow Once`, msg`Allow for This Run`, msg`Deny`];
const YES = /^(?:allow(?: once)?|approved?|y|yes|ok|允[许許]|同意|批准|是|好)[.!。！]?$/i;

/** `refusal` is for the model. `interrupted`: the run halted before the answer, and asks again when it resumes. */
export type ApprovalResult = 'allowed' | 'interrupted' | { refusal: string };

export async function requestApproval(
  turn: ApiTurn,
  store: ConversationStore,
  call: string,
  command: string,
): Promise<ApprovalResult> {
  const { run } = turn;
  const { allow, api } = run.plan;
  if (isAllowed(command, allow) || api?.approved.includes(command)) return 'allowed';
  if (Buffer.byteLength(escapeInvisible(command)) > MAX_COMMAND_BYTES) {
    return { refusal: 'This command needs approval, and is too long for a person to judge. Use the file tools.' };
  }
  const question = (await earlierQuestion(turn, store, call)) ?? (await askUser(turn, store, call, command));
  const shown = maskCommand(maskKnown(escapeInvisible(command), [turn.endpoint.key]));
  const closed = await run.waitForUser(
    msg`A command waits for your approval. Run \`baton answer ${question} allow\`, or \`deny\`. The command: ${shown}`,
    () => untilClosed(turn, question),
  );
  if (!closed) {
    // Only a paused run is certain to return to this call.
    if (run.pendingHalt?.state !== 'paused') await withdrawApprovals(run.project);
    return 'interrupted';
  }
  const answer = closed.answer ?? english(DENY);
  const isForRun = answer.toLowerCase() === english(ALWAYS).toLowerCase();
  if (isForRun && api) await run.pin({ api: { ...api, approved: [...api.approved, command] } });
  if (isForRun || YES.test(answer)) return 'allowed';
  return { refusal: `The user did not allow this command, so it was not run. Their answer: ${quoted(answer, 4000)}` };
}

/** The id of the question already asked about this call. A withdrawn question is asked again, not treated as denied. */
async function earlierQuestion({ run }: ApiTurn, store: ConversationStore, call: string): Promise<string | undefined> {
  const question = store.history.calls.get(call)?.question;
  const item = (await readPendingItems(run.project)).find(({ id }) => id === question);
  return item?.closed?.answer === null ? undefined : item?.id;
}

async function askUser({ run }: ApiTurn, store: ConversationStore, call: string, command: string): Promise<string> {
  const { id } = await openPendingItem(run.project, {
    kind: 'question',
    text: msg`Allow this command? ${escapeInvisible(command)}`,
    options: [ONCE, ALWAYS, DENY],
    isApproval: true,
  });
  await store.append({ type: 'asked', call, question: id });
  return id;
}

async function untilClosed({ run, signal, onEvent }: ApiTurn, question: string): Promise<PendingItem['closed']> {
  for (let stamp = ''; !signal.aborted;) {
    await sleep(POLL_MS);
    onEvent({ type: 'alive' });
    const now = stampSync([journalFile(run.project)]);
    if (now === stamp) continue;
    stamp = now;
    const item = (await readPendingItems(run.project)).find(({ id }) => id === question);
    if (item?.closed !== null) return item?.closed ?? { by: 'person', answer: null };
  }
  return null;
}

const BREAK = '\0';

const TOKEN = new RegExp(
  [
    /(?<separator>&&|\|\||[;|\n])/,
    /(?<blank>[ \t]+)/,
    /(?<=[ \t])(?<harmless>2>&1|[12]?> ?\/dev\/null)(?=$|[\s;|]|&&)/,
    /'(?<single>[^'\0]*)'/,
    /"(?<double>[^"$`\\\0]*)"/,
    /(?<bare>[\p{L}\p{M}\p{N}_@%+=:,./*?^~-])/u,
  ]
    .map(({ source }) => source)
    .join('|'),
  'guy',
);

/** Each command of a chain must match a pattern by itself. In a pattern, `*` matches zero or more words. */
export function isAllowed(command: string, patterns: readonly string[]): boolean {
  if (patterns.some((pattern) => pattern.trim() === command.trim())) return true;
  const shapes = patterns.flatMap((pattern) => commandsIn(pattern)?.filter((_, __, all) => all.length === 1) ?? []);
  const commands = commandsIn(command) ?? [];
  return commands.length > 0 && commands.every((words) => shapes.some((shape) => matches(words, shape)));
}

/** The words of each command. Undefined if the text has a substitution, a redirection, an escape or a group. */
function commandsIn(text: string): string[][] | undefined {
  const commands: string[][] = [];
  let [words, isInWord, read] = [[] as string[], false, 0];
  for (const { 0: token, groups = {} } of `${text}\n`.matchAll(TOKEN)) {
    read += token.length;
    const part = groups.single ?? groups.double ?? groups.bare;
    if (part !== undefined) words.push((isInWord ? (words.pop() ?? '') : '') + part);
    isInWord = part !== undefined;
    if (groups.separator !== undefined && words.length > 0) {
      commands.push(words);
      words = [];
    }
  }
  return read > text.length ? commands : undefined;
}

function matches(words: readonly string[], shape: readonly string[]): boolean {
  const source = shape
    .map((word) => word.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replaceAll('*', `[^${BREAK}]*`))
    .map((word, index) => (shape[index] === '*' ? `(?:[^${BREAK}]*${BREAK})*` : word + BREAK))
    .join('');
  return new RegExp(`^${source}$`).test(words.map((word) => word + BREAK).join(''));
}
