// Reads the context's size from the plugin's records.
import { at, numberAt, stringAt } from '../../base/json';
import { recordAutoCompaction, recordCompaction, recordReply, type Reading } from '../reading';
import type { ModelRequest } from '../sessions';
import type { RecordType } from './records';

export function typeOf(record: unknown): RecordType | undefined {
  return stringAt(record, 'type') as RecordType | undefined;
}

export function meter(reading: Reading, record: unknown): void {
  const type = typeOf(record);
  reading.model = stringAt(record, 'model') ?? reading.model;
  if (type === 'prompt' || type === 'call') reading.busy = true;
  if (type === 'idle') reading.busy = false;
  if (type === 'title') reading.title = stringAt(record, 'text') ?? null;
  // The next reply shows how much is left.
  if (type === 'revert') Object.assign(reading, { tokens: null, turns: [] });
  if (type === 'compaction') {
    recordAutoCompaction(reading, numberAt(record, 'autoAt'), stringAt(record, 'timestamp'));
    recordCompaction(reading, stringAt(record, 'id') ?? type, null);
  }

  const [tokens, size] = [numberAt(record, 'tokens'), numberAt(record, 'window')];
  if (type !== 'usage' || !tokens) return;
  recordReply(reading, tokens);
  reading.reported = size ? { size, tokens, model: reading.model } : null;
  reading.busy = at(record, 'endsTurn') !== true;
}

/** The plugin records one total for a request, which includes its reply. */
export function requestOf(record: unknown): ModelRequest | undefined {
  const tokens = typeOf(record) === 'usage' && numberAt(record, 'tokens');
  return tokens ? { id: undefined, tokens } : undefined;
}
