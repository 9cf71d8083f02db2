// Asks Claude for a draft of a handoff. It never throws.
import { setTimeout as sleep } from 'node:timers/promises';
import type { BetaMessage, MessageCountTokensParams } from '@anthropic-ai/sdk/resources/beta/messages';
import { fill } from '../base/text';
import { ANSWER_SCHEMA, MOST_ITEMS, parseAnswer, type Answer } from './answer';
import { connect, isTransient, LOOKUP_MS, retryAfterMs } from './client';
import instructions from './draft.md';
import { ASSUMED_WINDOW, type Endpoint } from './endpoint';
import { CANCELLED, failureOfError, failureOfStop, INVALID, type Failure } from './failure';
import { renderMaterial, type Material } from './material';

/** Thinking counts against this too. */
const MOST_OUTPUT = 32_000;
/** For the instructions and the schema. */
const OVERHEAD_TOKENS = 1500;
/** English runs to about 4 bytes a token. Chinese and dense code come close to 2. */
const BYTES_PER_TOKEN = { hoped: 4, safe: 2 };
const ATTEMPTS = 3;
const LONGEST_WAIT_MS = 10_000;

export async function requestDraft(
  endpoint: Endpoint,
  material: Material,
  signal: AbortSignal,
): Promise<{ answer: Answer } | Failure> {
  const { messages, models } = connect(endpoint);
  const lookup = { signal, timeout: LOOKUP_MS };
  const requestOf = (bytes: number): MessageCountTokensParams => ({
    model: endpoint.model,
    system: fill(instructions, { language: material.language, most: String(MOST_ITEMS) }),
    messages: [{ role: 'user', content: renderMaterial(material, bytes) }],
    output_config: { format: { type: 'json_schema', schema: ANSWER_SCHEMA } },
  });

  // A gateway may serve neither the Models API nor token counts.
  const info = await models.retrieve(endpoint.model, {}, lookup).catch(() => undefined);
  const window = info?.max_input_tokens || ASSUMED_WINDOW;
  const output = Math.min(MOST_OUTPUT, info?.max_tokens || Infinity, Math.floor(window / 4));
  let bytes = await fit(material, window - output, (size) =>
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
      if (failure.reason === 'too-long') bytes = Math.min(bytes, sizeOf(material, bytes)) / 2;
      else if (!isTransient(error) || wait > LONGEST_WAIT_MS) return failure;
      else await sleep(wait, undefined, { signal }).catch(() => undefined);
    }
  }
}

/** How many bytes of the material fit in `tokens`: by the API's count if it gives one, else by a safe guess. */
async function fit(
  material: Material,
  tokens: number,
  count: (bytes: number) => Promise<number | undefined>,
): Promise<number> {
  const room = Math.max(tokens - OVERHEAD_TOKENS, tokens / 2);
  const safe = room * BYTES_PER_TOKEN.safe;
  let bytes = room * BYTES_PER_TOKEN.hoped;
  // No token is shorter than a byte.
  if (sizeOf(material, bytes) <= room) return bytes;
  for (let round = 0; round < ATTEMPTS; round++) {
    const counted = await count(bytes);
    if (!counted) break;
    if (counted <= tokens) return bytes;
    bytes = (0.95 * sizeOf(material, bytes) * room) / counted;
  }
  return Math.min(bytes, safe);
}

function sizeOf(material: Material, bytes: number): number {
  return Buffer.byteLength(renderMaterial(material, bytes));
}

function readReply({ stop_reason, content }: BetaMessage): { answer: Answer } | Failure {
  const answer = parseAnswer(content.map((block) => (block.type === 'text' ? block.text : '')).join(''));
  return failureOfStop(stop_reason) ?? (answer ? { answer } : INVALID);
}
