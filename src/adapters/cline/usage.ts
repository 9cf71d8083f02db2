// Reads the context's size from Cline's messages.
import { at, numberAt, stringAt } from '../../base/json';
import { recordAutoCompaction, recordCompaction, recordReply, type Reading } from '../reading';
import type { ModelRequest } from '../sessions';
import { blocksOf, isReply } from './records';

/** In yolo mode a turn ends with this tool, and no reply follows it. */
export const LAST_TOOL = 'submit_and_exit';

export function meter(reading: Reading, record: unknown): void {
  const compaction = stringAt(record, 'compaction');
  if (compaction !== undefined) {
    if (at(record, 'isAutomatic') && reading.tokens) {
      recordAutoCompaction(reading, reading.tokens + (numberAt(record, 'unansweredTokens') ?? 0), compaction);
    }
    recordCompaction(reading, compaction, null);
  } else if (isReply(record)) {
    reading.busy = blocksOf(record, 'tool_use').length > 0;
    // Cline converts every provider's usage so that the input includes the cache.
    const tokens = numberAt(record, 'metrics', 'inputTokens');
    if (!tokens) return;
    reading.model = stringAt(record, 'modelInfo', 'id') ?? reading.model;
    recordReply(reading, tokens);
  } else if (stringAt(record, 'metadata', 'displayRole') === undefined) {
    const results = blocksOf(record, 'tool_result');
    reading.busy = !results.some((result) => stringAt(result, 'name') === LAST_TOOL && !at(result, 'is_error'));
  }
}

export function requestOf(record: unknown): ModelRequest | undefined {
  const tokens = isReply(record) && numberAt(record, 'metrics', 'inputTokens');
  return tokens ? { id: stringAt(record, 'id'), tokens } : undefined;
}
