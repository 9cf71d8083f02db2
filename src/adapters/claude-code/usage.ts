// Reads the context's size from the records of a Claude Code transcript.
import { arrayAt, at, numberAt, stringAt } from '../../base/json';
import { recordAutoCompaction, recordCompaction, recordReply, type Reading } from '../reading';
import type { ModelRequest } from '../sessions';
import { blocksOf, isError, NOT_TYPED, promptOf, textsOf } from './conversation';

export const COMPACTION_MARK = '"compact_boundary"';

export function meter(reading: Reading, record: unknown): void {
  if (at(record, 'isSidechain') === true) return;
  const type = stringAt(record, 'type');
  if (type === 'assistant') meterReply(reading, record);
  else if (type === 'system') meterSystem(reading, record);
  else if (type === 'user') {
    reading.busy =
      promptOf(record) !== undefined ||
      blocksOf(record, 'tool_result').length > 0 ||
      (reading.busy && !NOT_TYPED.test(textsOf(record)[0] ?? ''));
  } else if (stringAt(record, 'attachment', 'type') === 'model') {
    reading.model = stringAt(record, 'attachment', 'identity', 'modelId') ?? reading.model;
  } else if (type === 'custom-title') reading.title = stringAt(record, 'customTitle') ?? reading.title;
  else if (type === 'ai-title') reading.title ??= stringAt(record, 'aiTitle') ?? null;
}

function meterReply(reading: Reading, record: unknown): void {
  const stopReason = stringAt(record, 'message', 'stop_reason');
  reading.busy =
    !isError(record) && (stopReason === undefined || stopReason === 'tool_use' || stopReason === 'pause_turn');
  if (isError(record)) return;
  // With iterations, the top-level usage is their sum. Output tokens enter the context only with the next request.
  const total = at(record, 'message', 'usage');
  const usage = arrayAt(total, 'iterations').findLast((entry) => stringAt(entry, 'type') === 'message') ?? total;
  const tokens = inputOf(usage);
  if (tokens > 0) recordReply(reading, tokens);
  // The model name from the API omits the `[1m]` suffix, which determines the window.
  const served = stringAt(record, 'message', 'model');
  reading.model =
    stringAt(record, 'requestedModel') ??
    (served === undefined || reading.model === `${served}[1m]` ? reading.model : served);
}

function meterSystem(reading: Reading, record: unknown): void {
  const subtype = stringAt(record, 'subtype');
  const time = Date.parse(stringAt(record, 'timestamp') ?? '') || undefined;
  if (subtype === 'turn_duration') reading.busy = false;
  if (subtype === 'compact_boundary') {
    const id = stringAt(record, 'uuid') ?? stringAt(record, 'timestamp') ?? 'compacted';
    const isAutomatic = stringAt(record, 'compactMetadata', 'trigger') === 'auto';
    if (isAutomatic) recordAutoCompaction(reading, numberAt(record, 'compactMetadata', 'preTokens'), time);
    recordCompaction(reading, id, numberAt(record, 'compactMetadata', 'postTokens') ?? null);
  }
  const size = numberAt(record, 'contextUsage', 'raw_max_tokens');
  if (!size) return;
  const tokens = numberAt(record, 'contextUsage', 'total_tokens') ?? 0;
  reading.reported = { size, tokens, time, model: stringAt(record, 'contextUsage', 'model') ?? reading.model };
}

export function requestOf(record: unknown): ModelRequest | undefined {
  if (stringAt(record, 'type') !== 'assistant' || at(record, 'isSidechain') === true) return undefined;
  // Claude Code writes these replies itself.
  if (isError(record) || stringAt(record, 'message', 'model') === '<synthetic>') return undefined;
  const id = stringAt(record, 'message', 'id') ?? stringAt(record, 'uuid');
  return { id, tokens: inputOf(at(record, 'message', 'usage')) || null };
}

function inputOf(usage: unknown): number {
  return ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'].reduce(
    (sum, key) => sum + (numberAt(usage, key) ?? 0),
    0,
  );
}
