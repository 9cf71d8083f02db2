// Begins a conversation, or opens the one that was interrupted.
import path from 'node:path';
import { readNews } from '../../../agent/hook/work-news';
import { fill } from '../../../base/text';
import type { Rejection } from '../../../claude/exchange';
import type { OfferedTool } from '../../../claude/file-tools';
import { conversationsFolder } from '../../../journal/conversations';
import { readJournal } from '../../../journal/journal';
import type { Start } from './history';
import type { Setting } from './setting';
import { Store } from './store';
import system from './system.md';

/** Thinking counts against this too. */
const MOST_OUTPUT = 64_000;
const ASSUMED_OUTPUT = 32_000;
/** For when the Models API does not say. */
const WITHOUT_ADAPTIVE_THINKING = /^claude-(?:3|[a-z]+-4(?!-[6-9]\b))/;

export async function openConversation(setting: Setting, tools: readonly OfferedTool[]): Promise<Store | Rejection> {
  const { run, session, prompt } = setting;
  const file = path.join(conversationsFolder(run.home, run.id), `${session}.jsonl`);
  const old = await Store.open(file);
  if (old?.history.messages.length) return old;

  // The prompt has all the news so far.
  const told = (await readNews(run.project, await readJournal(run.project))).map(({ event }) => event);
  const start = old?.history.start ?? (await startOf(setting, tools));
  if ('status' in start) return start;
  const store = old ?? (await Store.create(file, start));
  await store.append({ type: 'messages', messages: [{ role: 'user', content: prompt }], told });
  return store;
}

async function startOf(setting: Setting, tools: readonly OfferedTool[]): Promise<Start | Rejection> {
  const { run, sdk, endpoint, signal } = setting;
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
    maxTokens: Math.min(facts?.maxOutput ?? ASSUMED_OUTPUT, MOST_OUTPUT),
    thinks: facts?.thinksAdaptively ?? !WITHOUT_ADAPTIVE_THINKING.test(model),
    system: fill(system, {
      allowed: patterns ? `These run at once, alone or chained: ${patterns}.` : 'None is allowed in advance.',
    }),
    tools: tools.map(({ definition }) => definition),
  };
}
