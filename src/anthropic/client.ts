// The SDK's client, and what its errors say about trying again.
import { BaseAnthropic, type ClientOptions } from '@anthropic-ai/sdk/client';
import { APIError } from '@anthropic-ai/sdk/core/error';
import { Messages } from '@anthropic-ai/sdk/resources/beta/messages';
import { Models } from '@anthropic-ai/sdk/resources/models';
import type { Endpoint } from './endpoint';
import { fetchWithProxy } from './fetch';
import { proxyErrorIn } from './proxy';

export const LOOKUP_MS = 15_000;
const PERMANENT_ERROR = /^(?:invalid_request|authentication|permission|not_found|billing)_error$/;

/** Creates only two resources, because the SDK's full client would double the size of the bundle. */
export function createClient(
  { key, baseUrl }: Endpoint,
  fetch: ClientOptions['fetch'] = fetchWithProxy,
): { messages: Messages; models: Models } {
  const client = new BaseAnthropic({
    // With both given, the SDK looks for neither in the environment or in profiles on disk.
    apiKey: key,
    baseURL: baseUrl,
    fetch,
    // Data may go only to the address that the user was shown.
    fetchOptions: { redirect: 'error' },
    // The SDK's own retries obey a `retry-after` of hours, and miss an overload inside a stream.
    maxRetries: 0,
    openTelemetry: false,
    logLevel: 'off',
  });
  return { messages: new Messages(client), models: new Models(client) };
}

export function retryAfterMs(error: unknown): number | undefined {
  const header = isApiError(error) ? error.headers?.get('retry-after') : undefined;
  const wait = header ? Number(header) * 1000 || Date.parse(header) - Date.now() : NaN;
  return wait > 0 ? wait : undefined;
}

export function isTransient(error: unknown): boolean {
  if (!isApiError(error) || proxyErrorIn(error)?.isTransient === false) return false;
  // An error inside a stream has a type and no status.
  if (error.status === undefined) return !PERMANENT_ERROR.test(error.type ?? '');
  return error.status >= 500 || [408, 429].includes(error.status);
}

export function isApiError(error: unknown): error is APIError {
  return error instanceof APIError;
}
