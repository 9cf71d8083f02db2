// Reads the context's size from the records of a Copilot CLI transcript.
import { arrayAt, at, numberAt, stringAt } from '../../base/json';
import { msg } from '../../base/message';
import { recordAutoCompaction, recordCompaction, recordReply, type Reading } from '../reading';
import type { ModelRequest } from '../sessions';
import { kindOf } from './records';

export const COMPACTION_MARK = '"session.compaction_complete"';
/** The other triggers, such as a change of model, say nothing about the window. */
const WINDOW_TRIGGERS = ['threshold', 'context_limit_retry'];
/** Requests that do not have the conversation as their context. */
const SIDE_REQUEST = /^conversation-(?:subagent|sampling|background|compaction)$/;

export function meter(reading: Reading, record: unknown): void {
  const data = at(record, 'data');
  switch (kindOf(record) ?? '') {
    case 'session.usage_record':
      meterUsage(reading, at(data, 'usage'));
      break;
    case 'user.message':
    case 'assistant.turn_start':
      reading.busy = true;
      break;
    case 'assistant.message':
      reading.busy = arrayAt(data, 'toolRequests').length > 0;
      // The count is written before its reply. Older versions write none.
      if (reading.tokens === null) reading.unknownBecause = msg`Copilot CLI has recorded no token count`;
      break;
    case 'abort':
    case 'session.error':
    case 'session.resume':
    case 'session.task_complete':
      reading.busy = false;
      break;
    case 'session.compaction_start':
      // Only this count is based on what the model reported. Those of the completed compaction are estimates.
      if (WINDOW_TRIGGERS.includes(stringAt(data, 'trigger') ?? '')) {
        recordAutoCompaction(reading, numberAt(data, 'currentTokens'), stringAt(record, 'timestamp'));
      }
      break;
    case 'session.compaction_complete':
      if (at(data, 'success') === true) {
        recordCompaction(
          reading,
          stringAt(record, 'id') ?? 'compacted',
          numberAt(data, 'postCompactionTokens') ?? null,
        );
      }
  }
}

function meterUsage(reading: Reading, usage: unknown): void {
  // The input count includes cached tokens.
  const [tokens, size] = [numberAt(usage, 'inputTokens'), numberAt(usage, 'maxPromptTokens')];
  if (!tokens || SIDE_REQUEST.test(stringAt(usage, 'interactionType') ?? '')) return;
  recordReply(reading, tokens);
  reading.model = stringAt(usage, 'model') ?? reading.model;
  reading.reported = size ? { size, tokens, model: reading.model } : null;
}

export function requestOf(record: unknown): ModelRequest | undefined {
  const usage = kindOf(record) === 'session.usage_record' ? at(record, 'data', 'usage') : undefined;
  const tokens = !SIDE_REQUEST.test(stringAt(usage, 'interactionType') ?? '') && numberAt(usage, 'inputTokens');
  return tokens ? { id: stringAt(record, 'id'), tokens } : undefined;
}
