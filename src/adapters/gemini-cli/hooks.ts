// Gemini CLI's hook calls.
import { numberAt, stringAt } from '../../base/json';
import { addContext, blockStop, parseCommonInput, withSystemMessage, type Moments } from '../common/hook-protocol';
import { glanceAtEnd } from '../common/transcript/glance';
import { findLast } from '../common/transcript/json-lines';
import type { Hooks } from '../hooks';
import { emptyReading, type Reading } from '../reading';
import { subagentAtWork } from './chats';
import { AFTER_SUMMARY, isCompression, resultsOf } from './conversation';
import { meter } from './usage';

export const MOMENTS: Moments = {
  SessionStart: 'start',
  BeforeAgent: 'prompt',
  AfterTool: 'tool',
  PreCompress: 'compact',
  AfterAgent: 'stop',
  SessionEnd: 'end',
};

export const geminiHooks: Hooks = {
  agent: 'gemini-cli',
  connector: 'gemini-cli',
  // `gemini hooks migrate` copies another agent's hooks into its settings.
  recognises: (input, isNamed) =>
    isNamed || /[\\/]chats[\\/]session-[^\\/]*\.jsonl$/.test(stringAt(input, 'transcript_path') ?? ''),
  parse(input, isNamed) {
    // PreCompress fires before every request, and only `/compress` is sure to compress.
    const call = stringAt(input, 'trigger') === 'auto' ? undefined : parseCommonInput(input, MOMENTS);
    if (!call) return undefined;
    // The input is the same for a subagent's tools as for its parent's.
    const mayBeSubagent = call.moment === 'tool' && stringAt(input, 'tool_name') !== 'invoke_agent';
    const subagent = mayBeSubagent && call.transcript ? subagentAtWork(call.transcript, call.session) : undefined;
    return { ...call, subagent, isBorrowed: !isNamed };
  },
  // It drops the text of SessionStart after `/clear`, so the brief goes with the first prompt.
  answers: { prompt: addContext, tool: addContext, stop: blockStop },
  hasLostBrief,
  tellUser: withSystemMessage,
  glance: { ...glanceAtEnd(meter, AFTER_SUMMARY), latest },
};

/** It takes a cancelled turn out of the context, along with the brief that came with its prompt. */
async function hasLostBrief(file: string): Promise<boolean> {
  const target = await findLast(file, '"$rewindTo"', (record) => stringAt(record, '$rewindTo'));
  const isPrompt = (record: unknown): boolean => stringAt(record, 'type') === 'user' && resultsOf(record).length === 0;
  const briefed = (record: unknown): string | undefined => (isPrompt(record) ? stringAt(record, 'id') : undefined);
  return target !== undefined && target === (await findLast(file, '# Brief: ', briefed));
}

/** No hook runs between a compression and the next reply, so this looks back as far as the reply before that. */
async function latest(file: string, model: string | null): Promise<Reading> {
  const reading = { ...emptyReading(), model };
  let last: string | undefined;
  await findLast(file, '"type":"gemini"', (record) => {
    const id = stringAt(record, 'id');
    if (isCompression(record)) return (reading.compaction = id ?? null);
    if (!numberAt(record, 'tokens', 'input')) return undefined;
    if (last === undefined) meter(reading, record);
    last ??= id;
    return id !== last || undefined;
  });
  return reading;
}
