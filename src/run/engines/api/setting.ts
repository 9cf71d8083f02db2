// What the parts of the API engine share during a turn.
import { BatonError } from '../../../base/errors';
import { chooseBaseUrl, DEFAULT_MODEL, type Endpoint } from '../../../claude/endpoint';
import type * as Sdk from '../../../claude/sdk';
import type { Turn } from '../engine';

export interface Setting extends Turn {
  session: string;
  endpoint: Endpoint;
  sdk: typeof Sdk;
}

export async function settingOf(turn: Turn): Promise<Setting> {
  const { run, resume: session } = turn;
  const { api, model } = run.plan;
  if (session === undefined || !api) throw new Error('This is no session of the API engine.');
  const key = run.keys.ANTHROPIC_API_KEY?.trim();
  if (!key) throw new BatonError('failed', 'There is no API key. Set ANTHROPIC_API_KEY, then resume the run.');
  // Whoever resumes with another address has that address's key.
  const inherited = process.env.ANTHROPIC_BASE_URL?.trim();
  const baseUrl = await chooseBaseUrl(run.home, inherited && inherited !== api.baseUrl ? undefined : api.baseUrl);
  if (typeof baseUrl !== 'string') throw new BatonError('usage', baseUrl.message);
  const endpoint = { key, baseUrl, model: model ?? DEFAULT_MODEL };
  return { ...turn, session, endpoint, sdk: await import('../../../claude/sdk') };
}

/** Nothing is lost between two steps, so a pause need not wait for more than that. */
export function isHalting({ run, signal }: Setting): boolean {
  return signal.aborted || run.wanted !== undefined;
}
