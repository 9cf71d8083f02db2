// Asks Claude for a draft of a handoff. It never throws: a failure is plain data, which can leave the SDK's bundle.
import { setTimeout as sleep } from 'node:timers/promises';
import { APIConnectionError } from '@anthropic-ai/sdk/core/error';
import type { BetaMessage, BetaStopReason, MessageCountTokensParams } from '@anthropic-ai/sdk/resources/beta/messages';
import * as z from 'zod/mini';
import { messageOf } from '../base/errors';
import { tryParse } from '../base/json';
import { msg, plural, sentences, type Text } from '../base/message';
import { maskSecrets } from '../base/secrets';
import { clip, clipMiddle, fillTemplate, oneLine } from '../base/text';
import { createClient, isApiError, isTransient, LOOKUP_MS, retryAfterMs } from './client';
import instructions from './draft.md';
import { ASSUMED_WINDOW, type Endpoint } from './endpoint';
import { proxyErrorIn } from './proxy';

/** Includes thinking tokens. */
const MAX_OUTPUT = 32_000;
/** For the instructions and the schema. */
const OVERHEAD_TOKENS = 1500;
/** English has about 4 bytes per token. Chinese and dense code have close to 2. */
const BYTES_PER_TOKEN = { typical: 4, safe: 2 };
const ATTEMPTS = 3;
const LONGEST_WAIT_MS = 10_000;

export async function requestDraft(
  endpoint: Endpoint,
  input: DraftInput,
  signal: AbortSignal,
): Promise<{ answer: DraftAnswer } | DraftFailure> {
  const { messages, models } = createClient(endpoint);
  const lookup = { signal, timeout: LOOKUP_MS };
  const requestOf = (bytes: number): MessageCountTokensParams => ({
    model: endpoint.model,
    system: fillTemplate(instructions, { language: input.language, most: String(MAX_ITEMS) }),
    messages: [{ role: 'user', content: renderInput(input, bytes) }],
    output_config: { format: { type: 'json_schema', schema: ANSWER_SCHEMA } },
  });

  // A gateway may serve neither the Models API nor token counts.
  const info = await models.retrieve(endpoint.model, {}, lookup).catch(() => undefined);
  const window = info?.max_input_tokens || ASSUMED_WINDOW;
  const output = Math.min(MAX_OUTPUT, info?.max_tokens || Infinity, Math.floor(window / 4));
  let bytes = await fit(input, window - output, (size) =>
    messages.countTokens(requestOf(size), lookup).then(
      (count) => count.input_tokens,
      () => undefined,
    ),
  );

  for (let attempt = 1; ; attempt++) {
    try {
      const stream = messages.stream({ ...requestOf(bytes), max_tokens: output }, { signal });
      return readReply(await stream.finalMessage());
    } catch (error) {
      if (signal.aborted) return CANCELLED;
      const failure = failureOfError(error, endpoint);
      const wait = retryAfterMs(error) ?? 500 * attempt;
      if (attempt === ATTEMPTS) return failure;
      if (failure.reason === 'too-long') bytes = Math.min(bytes, sizeOf(input, bytes)) / 2;
      else if (!isTransient(error) || wait > LONGEST_WAIT_MS) return failure;
      else await sleep(wait, undefined, { signal }).catch(() => undefined);
    }
  }
}

/** How many bytes of the material fit in `tokens`: by the API's count if it gives one, else by a safe guess. */
async function fit(
  input: DraftInput,
  tokens: number,
  count: (bytes: number) => Promise<number | undefined>,
): Promise<number> {
  const room = Math.max(tokens - OVERHEAD_TOKENS, tokens / 2);
  const safe = room * BYTES_PER_TOKEN.safe;
  let bytes = room * BYTES_PER_TOKEN.typical;
  // No token is shorter than a byte.
  if (sizeOf(input, bytes) <= room) return bytes;
  for (let round = 0; round < ATTEMPTS; round++) {
    const counted = await count(bytes);
    if (!counted) break;
    if (counted <= tokens) return bytes;
    bytes = (0.95 * sizeOf(input, bytes) * room) / counted;
  }
  return Math.min(bytes, safe);
}

function sizeOf(input: DraftInput, bytes: number): number {
  return Buffer.byteLength(renderInput(input, bytes));
}

function readReply({ stop_reason, content }: BetaMessage): { answer: DraftAnswer } | DraftFailure {
  const answer = parseAnswer(content.map((block) => (block.type === 'text' ? block.text : '')).join(''));
  return failureOfStop(stop_reason) ?? (answer ? { answer } : INVALID);
}

export type FailureReason =
  | 'no-key'
  | 'no-transcript'
  | 'base-url'
  | 'unauthorized'
  | 'rate-limited'
  | 'overloaded'
  | 'too-long'
  | 'no-connection'
  | 'api-error'
  | 'refused'
  | 'cut-off'
  | 'invalid-output'
  | 'cancelled';

export interface DraftFailure {
  reason: FailureReason;
  message: Text;
}

const CANCELLED: DraftFailure = { reason: 'cancelled', message: msg`Claude’s draft was cancelled.` };
const INVALID: DraftFailure = { reason: 'invalid-output', message: msg`Claude’s answer was not a valid draft.` };

function failureOfStop(stop: BetaStopReason | null): DraftFailure | undefined {
  if (stop === 'end_turn') return undefined;
  if (stop === 'refusal') return { reason: 'refused', message: msg`Claude refused to draft from this transcript.` };
  return stop === 'max_tokens' || stop === 'model_context_window_exceeded' || stop === null
    ? { reason: 'cut-off', message: msg`Claude’s answer was cut off before its end.` }
    : INVALID;
}

function failureOfError(error: unknown, { baseUrl, model, key }: Endpoint): DraftFailure {
  // A server can repeat the key in its message.
  const quote = (text: string): string => clip(oneLine(maskSecrets(text, [key])), 200);
  const proxy = proxyErrorIn(error);
  if (proxy) return { reason: 'no-connection', message: proxy.reason };
  if (error instanceof APIConnectionError) {
    const message = msg`Baton could not connect to ${baseUrl}. Check the network and address.`;
    return { reason: 'no-connection', message };
  }
  if (!isApiError(error)) {
    return { reason: 'cut-off', message: msg`Claude’s answer was cut off or unreadable (${quote(messageOf(error))}).` };
  }
  // An error inside a stream has a type and no status.
  const { status, type } = error;
  const said = quote(error.apiMessage ?? error.message);
  if (status === 401) {
    return { reason: 'unauthorized', message: msg`The API key was rejected (401). Check it, or set another.` };
  }
  if (status === 429 || type === 'rate_limit_error') {
    const seconds = Math.ceil((retryAfterMs(error) ?? 0) / 1000);
    const wait = seconds > 120 ? plural(Math.ceil(seconds / 60), 'minute') : msg`${seconds} s`;
    const remedy = seconds > 0 ? msg`Try again in ${wait}.` : msg`Try again later.`;
    return { reason: 'rate-limited', message: sentences(msg`The API’s rate limit is reached (429).`, remedy) };
  }
  if (status === 529 || type === 'overloaded_error') {
    return { reason: 'overloaded', message: msg`The API is overloaded. Try again in a few minutes.` };
  }
  if (status === 413 || (status === 400 && /too long/i.test(said))) {
    return { reason: 'too-long', message: msg`The transcript is too long for ${model}, even when shortened.` };
  }
  const code = status ?? type ?? 'error';
  return { reason: 'api-error', message: msg`The request to ${model} failed (${code}): “${said}”.` };
}

interface Part {
  kind: string;
  text: string;
}

/** Secrets must already be masked. */
export interface DraftInput {
  language: string;
  openSteps: string[];
  decisions: string[];
  /** The first request, if `passages` start after it. */
  opening: Part | undefined;
  /** Oldest first. */
  passages: Part[];
}

const GAP = '[Earlier work is left out here.]\n';
const OWN_TAGS = /<(?=\/?(?:open_steps|recorded_decisions|transcript|user|agent|call|result|summary)\b)/gi;

/** Renders the notes, the first request, and as much of the newest work as fits in about `bytes`. */
function renderInput({ openSteps, decisions, opening, passages }: DraftInput, bytes: number): string {
  // Each part is clipped, so that none can fill a small window.
  const render = ({ kind, text }: Part): string =>
    `<${kind}>\n${clipMiddle(text, bytes / 5).replace(OWN_TAGS, '&lt;')}\n</${kind}>\n`;
  const notes =
    render({ kind: 'open_steps', text: openSteps.join('\n') }) +
    render({ kind: 'recorded_decisions', text: decisions.join('\n') });
  const request = opening ?? passages.find(({ kind }) => kind === 'user');
  const first = request ? render(request) : '';

  let room = bytes - Buffer.byteLength(notes + first);
  const newest: string[] = [];
  for (const text of passages.toReversed().map(render)) {
    room -= Buffer.byteLength(text);
    if (room < 0) break;
    newest.push(text);
  }
  const leftOut = passages.slice(0, passages.length - newest.length);
  const start = opening ?? leftOut.find((part) => part === request);
  const lead = (start ? first : '') + (start || leftOut.length > 0 ? GAP : '');
  return `${notes}<transcript>\n${lead}${newest.reverse().join('')}</transcript>`;
}

const MAX_ITEMS = 12;

const texts = z.array(z.string()).check(z.overwrite((list) => list.filter((text) => text.trim()).slice(0, MAX_ITEMS)));
const decisions = z
  .array(z.object({ title: z.string(), reason: z.string(), rejected: texts }))
  .check(z.overwrite((list) => list.slice(0, MAX_ITEMS).filter(({ title, reason }) => title.trim() && reason.trim())));
const ANSWER = z.object({ done: texts, doing: texts, next: texts, decisions });

export type DraftAnswer = z.infer<typeof ANSWER>;

const ANSWER_SCHEMA = { ...z.toJSONSchema(ANSWER), $schema: undefined };

/** Undefined if the text does not match the schema, which a gateway may not enforce. */
function parseAnswer(text: string): DraftAnswer | undefined {
  return ANSWER.safeParse(tryParse(text)).data;
}
