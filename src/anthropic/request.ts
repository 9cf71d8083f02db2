// Sends and times one request of a conversation. It never throws, and leaves retries to the caller.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { APIConnectionError } from '@anthropic-ai/sdk/core/error';
import type { BetaMessage, MessageCreateParamsNonStreaming } from '@anthropic-ai/sdk/resources/beta/messages';
import { messageOf } from '../base/errors';
import { at } from '../base/json';
import { msg, type Text } from '../base/message';
import { createClient, isApiError, isTransient, LOOKUP_MS, retryAfterMs } from './client';
import type { Endpoint } from './endpoint';
import { fetchWithProxy } from './fetch';
import { proxyErrorIn } from './proxy';

/** Node's `fetch` publishes to this channel when it has sent the last byte of a body. */
const BODY_SENT = 'undici:request:bodySent';

export type ApiRequest = Omit<MessageCreateParamsNonStreaming, 'stream'>;

/** Times count from the start of the request. Null means that the event did not happen. */
export interface Timing {
  bytes: number;
  uploadMs: number | null;
  firstTokenMs: number | null;
  totalMs: number;
}

export interface ApiRejection {
  /** Null if the request got no answer, or failed inside its stream. */
  status: number | null;
  code: string | null;
  message: Text;
  isTransient: boolean;
  /** No request can succeed with this key, model, address or proxy. */
  isFatal?: true;
  retryAfterMs?: number;
}

export interface ModelFacts {
  window: number | null;
  maxOutput: number | null;
  thinksAdaptively: boolean | null;
}

export async function sendRequest(
  endpoint: Endpoint,
  request: ApiRequest,
  signal: AbortSignal,
  onEvent: () => void,
): Promise<{ timing: Timing } & ({ reply: BetaMessage } | { rejection: ApiRejection })> {
  let began = performance.now();
  const elapsed = (): number => Math.round(10 * (performance.now() - began)) / 10;
  const timing: Omit<Timing, 'totalMs'> = { bytes: 0, uploadMs: null, firstTokenMs: null };
  const onSent = (): void => void (timing.uploadMs ??= elapsed());
  let answer: Response | undefined;
  const { messages } = createClient(endpoint, async (url, init) => {
    timing.bytes = typeof init?.body === 'string' ? Buffer.byteLength(init.body) : 0;
    began = performance.now();
    return (answer = await fetchWithProxy(url, init, onSent));
  });
  subscribe(BODY_SENT, onSent);
  try {
    const stream = messages.stream(request, { signal }).on('streamEvent', ({ type }) => {
      if (type === 'content_block_delta') timing.firstTokenMs ??= elapsed();
      onEvent();
    });
    // Copies the reply, because the SDK adds getters and properties that must not be sent back to the API.
    const reply = JSON.parse(JSON.stringify(await stream.finalMessage())) as BetaMessage;
    return { reply, timing: { ...timing, totalMs: elapsed() } };
  } catch (error) {
    return { rejection: rejectionOf(error, endpoint, answer), timing: { ...timing, totalMs: elapsed() } };
  } finally {
    unsubscribe(BODY_SENT, onSent);
  }
}

export async function describeModel(endpoint: Endpoint, signal: AbortSignal): Promise<ModelFacts | ApiRejection> {
  try {
    const info = await createClient(endpoint).models.retrieve(endpoint.model, {}, { signal, timeout: LOOKUP_MS });
    // A gateway's answer need not have the SDK's shape.
    const adaptive = at(info.capabilities, 'thinking', 'types', 'adaptive', 'supported');
    return {
      window: info.max_input_tokens || null,
      maxOutput: info.max_tokens || null,
      thinksAdaptively: typeof adaptive === 'boolean' ? adaptive : null,
    };
  } catch (error) {
    return rejectionOf(error, endpoint);
  }
}

function rejectionOf(error: unknown, { baseUrl, key }: Endpoint, answer?: Response): ApiRejection {
  const unanswered = { status: null, code: null, isTransient: true };
  const fatal = (message: Text): ApiRejection => ({ ...unanswered, message, isTransient: false, isFatal: true });
  if (/[^ -~]/.test(key.trim())) return fatal(msg`The API key contains an invalid character.`);
  const proxy = proxyErrorIn(error);
  if (proxy) return proxy.isTransient ? { ...unanswered, message: proxy.reason } : fatal(proxy.reason);
  if (answer?.ok && !answer.headers.get('content-type')?.includes('event-stream')) {
    return fatal(msg`${baseUrl} does not answer as the Messages API does.`);
  }
  const isBroken = error instanceof APIConnectionError;
  if (isBroken && !answer) return { ...unanswered, message: msg`Baton could not connect to ${baseUrl}.` };
  if (isBroken || !isApiError(error)) {
    return { ...unanswered, message: msg`The reply was cut short (${messageOf(error)}).` };
  }
  return {
    status: error.status ?? null,
    code: error.errorCode ?? null,
    message: error.apiMessage ?? error.message,
    isTransient: isTransient(error),
    retryAfterMs: retryAfterMs(error),
  };
}
