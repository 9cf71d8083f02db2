// Why there is no draft from Claude, as plain data: this crosses from the SDK's bundle to the others.
import { APIConnectionError } from '@anthropic-ai/sdk/core/error';
import type { BetaStopReason } from '@anthropic-ai/sdk/resources/beta/messages';
import { messageOf } from '../base/errors';
import { maskSecrets } from '../base/secrets';
import { clip, oneLine } from '../base/text';
import { isApiError, retryAfterMs } from './client';
import type { Endpoint } from './endpoint';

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

export interface Failure {
  reason: FailureReason;
  /** The cause, and the remedy if there is one. */
  message: string;
}

export const CANCELLED: Failure = { reason: 'cancelled', message: 'Claude’s draft was cancelled.' };
export const INVALID: Failure = { reason: 'invalid-output', message: 'Claude’s answer was not a valid draft.' };

export function failureOfStop(stop: BetaStopReason | null): Failure | undefined {
  if (stop === 'end_turn') return undefined;
  if (stop === 'refusal') return { reason: 'refused', message: 'Claude refused to draft from this transcript.' };
  return stop === 'max_tokens' || stop === 'model_context_window_exceeded' || stop === null
    ? { reason: 'cut-off', message: 'Claude’s answer was cut off before its end.' }
    : INVALID;
}

export function failureOfError(error: unknown, { baseUrl, model, key }: Endpoint): Failure {
  // A server can repeat the key in its message.
  const quote = (text: string): string => clip(oneLine(maskSecrets(text, [key])), 200);
  if (error instanceof APIConnectionError) {
    return {
      reason: 'no-connection',
      message: `Baton could not connect to ${baseUrl}. Check the network and address.`,
    };
  }
  if (!isApiError(error)) {
    return { reason: 'cut-off', message: `Claude’s answer was cut off or unreadable (${quote(messageOf(error))}).` };
  }
  // An error inside a stream has a type and no status.
  const { status, type } = error;
  const said = quote(error.apiMessage ?? error.message);
  if (status === 401) {
    return { reason: 'unauthorized', message: 'The API key was rejected (401). Check it, or set another.' };
  }
  if (status === 429 || type === 'rate_limit_error') {
    const seconds = Math.ceil((retryAfterMs(error) ?? 0) / 1000);
    const when = seconds > 120 ? `in ${Math.ceil(seconds / 60)} minutes` : seconds > 0 ? `in ${seconds} s` : 'later';
    return { reason: 'rate-limited', message: `The API’s rate limit is reached (429). Try again ${when}.` };
  }
  if (status === 529 || type === 'overloaded_error') {
    return { reason: 'overloaded', message: 'The API is overloaded. Try again in a few minutes.' };
  }
  if (status === 413 || (status === 400 && /too long/i.test(said))) {
    return { reason: 'too-long', message: `The transcript is too long for ${model}, even when shortened.` };
  }
  return { reason: 'api-error', message: `The request to ${model} failed (${status ?? type ?? 'error'}): “${said}”.` };
}
