// One request of a conversation, timed. It never throws, and never retries: that is for whoever keeps the conversation.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { APIConnectionError } from '@anthropic-ai/sdk/core/error';
import type { BetaMessage, MessageCreateParamsNonStreaming } from '@anthropic-ai/sdk/resources/beta/messages';
import { messageOf } from '../base/errors';
import { at } from '../base/json';
import { connect, isApiError, isTransient, LOOKUP_MS, retryAfterMs } from './client';
import type { Endpoint } from './endpoint';

/** Node's HTTP client says here that the system has taken the last byte of a body. */
const BODY_SENT = 'undici:request:bodySent';

export type Request = Omit<MessageCreateParamsNonStreaming, 'stream'>;

/** Times count from the start of the request. Null is a moment that never came. */
export interface Timing {
  bytes: number;
  uploadMs: number | null;
  firstTokenMs: number | null;
  totalMs: number;
}

export interface Rejection {
  /** Null if the request got no answer, or failed inside its stream. */
  status: number | null;
  code: string | null;
  message: string;
  isTransient: boolean;
  /** The key, the model or the address is such that no request can succeed. */
  isHopeless?: true;
  retryAfterMs?: number;
}

export interface ModelFacts {
  window: number | null;
  maxOutput: number | null;
  thinksAdaptively: boolean | null;
}

export async function exchange(
  endpoint: Endpoint,
  request: Request,
  signal: AbortSignal,
  onEvent: () => void,
): Promise<{ timing: Timing } & ({ reply: BetaMessage } | { rejection: Rejection })> {
  let began = performance.now();
  const elapsed = (): number => Math.round(10 * (performance.now() - began)) / 10;
  const timing: Omit<Timing, 'totalMs'> = { bytes: 0, uploadMs: null, firstTokenMs: null };
  const onSent = (): void => void (timing.uploadMs ??= elapsed());
  let answer: Response | undefined;
  const { messages } = connect(endpoint, async (url, init) => {
    timing.bytes = typeof init?.body === 'string' ? Buffer.byteLength(init.body) : 0;
    began = performance.now();
    return (answer = await fetch(url, init));
  });
  subscribe(BODY_SENT, onSent);
  try {
    const stream = messages.stream(request, { signal }).on('streamEvent', ({ type }) => {
      if (type === 'content_block_delta') timing.firstTokenMs ??= elapsed();
      onEvent();
    });
    // The SDK's blocks have getters, and properties of its own that must not go back to the service.
    const reply = JSON.parse(JSON.stringify(await stream.finalMessage())) as BetaMessage;
    return { reply, timing: { ...timing, totalMs: elapsed() } };
  } catch (error) {
    return { rejection: rejectionOf(error, endpoint, answer), timing: { ...timing, totalMs: elapsed() } };
  } finally {
    unsubscribe(BODY_SENT, onSent);
  }
}

export async function describeModel(endpoint: Endpoint, signal: AbortSignal): Promise<ModelFacts | Rejection> {
  try {
    const info = await connect(endpoint).models.retrieve(endpoint.model, {}, { signal, timeout: LOOKUP_MS });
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

function rejectionOf(error: unknown, { baseUrl, key }: Endpoint, answer?: Response): Rejection {
  const unanswered = { status: null, code: null, isTransient: true };
  const hopeless = { ...unanswered, isTransient: false, isHopeless: true } as const;
  if (/[^ -~]/.test(key.trim())) return { ...hopeless, message: 'The API key holds a character that no key has.' };
  if (answer?.ok && !answer.headers.get('content-type')?.includes('event-stream')) {
    return { ...hopeless, message: `${baseUrl} does not answer as the Messages API does.` };
  }
  const isBroken = error instanceof APIConnectionError;
  if (isBroken && !answer) return { ...unanswered, message: `Baton could not connect to ${baseUrl}.` };
  if (isBroken || !isApiError(error)) {
    return { ...unanswered, message: `The reply was cut short (${messageOf(error)}).` };
  }
  return {
    status: error.status ?? null,
    code: error.errorCode ?? null,
    message: error.apiMessage ?? error.message,
    isTransient: isTransient(error),
    retryAfterMs: retryAfterMs(error),
  };
}
