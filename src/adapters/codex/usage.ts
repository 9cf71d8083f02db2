// Reads the context's size from the records of a Codex rollout.
import { at, numberAt, stringAt } from '../../base/json';
import type { RequestReader } from '../common/transcript/records';
import { recordCompaction, recordPendingCompaction, recordReply, settleCompaction, type Reading } from '../reading';
import { kindOf, promptOf } from './conversation';

export const COMPACTION_MARK = '"compacted"';

export function meter(reading: Reading, record: unknown): void {
  const payload = at(record, 'payload');
  const kind = kindOf(record);
  const size = numberAt(payload, 'info', 'model_context_window') ?? numberAt(payload, 'model_context_window');
  if (size) reading.reported = { size, tokens: 0, model: null };
  if (kind === 'turn_context' || kind === 'token_usage_record') {
    reading.model = stringAt(payload, 'model') ?? reading.model;
  }
  if (kind === 'task_started' || kind === 'token_usage_record' || promptOf(record) !== undefined) reading.busy = true;
  if (kind === 'task_complete' || kind === 'turn_aborted') reading.busy = false;
  if (kind === 'compacted') meterCompaction(reading, payload, stringAt(record, 'timestamp'));
  if (kind === 'turn_context') {
    settleCompaction(reading, [undefined, modelIn(payload)].includes(reading.pendingCompaction?.settings));
  }

  // Either kind of record can be the newer one. `total_token_usage` is a lifetime sum, not the context size.
  if (kind !== 'token_count' && kind !== 'token_usage_record') return;
  const usage = kind === 'token_count' ? at(payload, 'info', 'last_token_usage') : at(payload, 'usage');
  const tokens = numberAt(usage, 'total_tokens');
  if (!tokens) return;
  if (numberAt(usage, 'input_tokens') === 0) Object.assign(reading, { tokens, estimated: true });
  else {
    settleCompaction(reading, true);
    recordReply(reading, tokens);
  }
}

function meterCompaction(reading: Reading, payload: unknown, timestamp: string | undefined): void {
  const state = at(payload, 'resume_metadata');
  // `/compact` is a turn of its own, which is attributed to no request.
  const requested = stringAt(state, 'turn_attribution', 'turn_id');
  // One with no summary is a `new_context`, which the model may call at any size.
  const isSummarized = at(payload, 'compaction_response_id') !== null || Boolean(stringAt(payload, 'message'));
  if (isSummarized && requested !== undefined && requested === stringAt(state, 'last_started_turn_id')) {
    // The request for the summary contains the whole context.
    const tokens = numberAt(payload, 'latest_token_usage_record', 'usage', 'input_tokens');
    recordPendingCompaction(reading, tokens, timestamp, modelIn(at(state, 'previous_turn_settings')));
  }
  recordCompaction(reading, timestamp ?? 'compacted', null);
}

/** Codex also compacts, at any size, before it goes on with another model or another version of the model. */
function modelIn(settings: unknown): string | undefined {
  return settings == null ? undefined : JSON.stringify([at(settings, 'model'), at(settings, 'comp_hash')]);
}

/** Newer rollouts have a record for each request. Older ones have only counts, which repeat with the same lifetime sum. */
export function createRequestReader(): RequestReader {
  let hasRecords = false;
  return (record) => {
    const [kind, payload] = [kindOf(record), at(record, 'payload')];
    if (kind === 'token_usage_record') {
      hasRecords = true;
      const tokens = numberAt(payload, 'usage', 'input_tokens');
      return tokens ? { id: stringAt(payload, 'response_id'), tokens } : undefined;
    }
    if (kind !== 'token_count' || hasRecords) return undefined;
    const tokens = numberAt(payload, 'info', 'last_token_usage', 'input_tokens');
    const lifetime = numberAt(payload, 'info', 'total_token_usage', 'total_tokens');
    return tokens ? { id: lifetime?.toString(), tokens } : undefined;
  };
}
