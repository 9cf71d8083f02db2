// Starts a turn of the API engine: finds the endpoint, and begins the conversation or reopens an interrupted one.
import path from 'node:path';
import { readUserUpdates } from '../../../agent/hook/notices';
import { chooseBaseUrl } from '../../../anthropic/base-url';
import { DEFAULT_MODEL, type Endpoint } from '../../../anthropic/endpoint';
import type { OfferedTool } from '../../../anthropic/file-tools';
import type { ApiRejection } from '../../../anthropic/request';
import type * as Sdk from '../../../anthropic/sdk';
import { BatonError } from '../../../base/errors';
import { msg } from '../../../base/message';
import { fillTemplate } from '../../../base/text';
import { conversationsFolder } from '../../../journal/conversations';
import { readJournal } from '../../../journal/journal';
import type { Turn } from '../engine';
import { ConversationStore, type StartEntry } from './conversation';
import system from './system.md';

export interface ApiTurn extends Turn {
  session: string;
  endpoint: Endpoint;
  sdk: typeof Sdk;
}

export async function apiTurnOf(turn: Turn): Promise<ApiTurn> {
  const { run, resume: session } = turn;
  const { api, model } = run.plan;
  if (session === undefined || !api) throw new Error('This is not a session of the API engine.');
  const key = run.keys.ANTHROPIC_API_KEY?.trim();
  if (!key) throw new BatonError('failed', msg`There is no API key. Set ANTHROPIC_API_KEY, then resume the run.`);
  // If the run is resumed with another base URL, the key belongs to that URL and must not go to the planned one.
  const inherited = process.env.ANTHROPIC_BASE_URL?.trim();
  const baseUrl = await chooseBaseUrl(run.home, inherited && inherited !== api.baseUrl ? undefined : api.baseUrl);
  if (typeof baseUrl !== 'string') throw new BatonError('usage', baseUrl.message);
  const endpoint = { key, baseUrl, model: model ?? DEFAULT_MODEL };
  return { ...turn, session, endpoint, sdk: await import('../../../anthropic/sdk') };
}

/** Any point between two steps is safe, because every step is stored. */
export function isHalting({ run, signal }: ApiTurn): boolean {
  return signal.aborted || run.pendingHalt !== undefined;
}

/** Thinking counts against this too. */
const MAX_OUTPUT = 64_000;
const ASSUMED_OUTPUT = 32_000;
/** Used when the Models API does not describe the model. */
const WITHOUT_ADAPTIVE_THINKING = /^claude-(?:3|[a-z]+-4(?!-[6-9]\b))/;

export async function openConversation(
  turn: ApiTurn,
  tools: readonly OfferedTool[],
): Promise<ConversationStore | ApiRejection> {
  const { run, session, prompt } = turn;
  const file = path.join(conversationsFolder(run.home, run.id), `${session}.jsonl`);
  const old = await ConversationStore.open(file);
  if (old?.history.messages.length) return old;

  // The prompt already includes every update so far.
  const notified = (await readUserUpdates(run.project, await readJournal(run.project))).map(({ event }) => event);
  const start = old?.history.start ?? (await startOf(turn, tools));
  if ('status' in start) return start;
  const store = old ?? (await ConversationStore.create(file, start));
  await store.append({ type: 'messages', messages: [{ role: 'user', content: prompt }], told: notified });
  return store;
}

async function startOf(turn: ApiTurn, tools: readonly OfferedTool[]): Promise<StartEntry | ApiRejection> {
  const { run, sdk, endpoint, signal } = turn;
  const { model } = endpoint;
  const answer = await sdk.describeModel(endpoint, signal);
  // A gateway may not serve the Models API at all.
  if ('status' in answer && (answer.status === null || [401, 429, 529].includes(answer.status))) return answer;
  const facts = 'status' in answer ? undefined : answer;
  const patterns = run.plan.allow.map((pattern) => `\`${pattern}\``).join(', ');
  return {
    type: 'start',
    model,
    window: facts?.window ?? null,
    maxTokens: Math.min(facts?.maxOutput ?? ASSUMED_OUTPUT, MAX_OUTPUT),
    thinks: facts?.thinksAdaptively ?? !WITHOUT_ADAPTIVE_THINKING.test(model),
    system: fillTemplate(system, {
      allowed: patterns ? `These run at once, alone or chained: ${patterns}.` : 'None is allowed in advance.',
    }),
    tools: tools.map(({ definition }) => definition),
  };
}
