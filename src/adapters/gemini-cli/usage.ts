// Reads the context's size from the records of a Gemini CLI chat.
import { arrayAt, at, numberAt, stringAt } from '../../base/json';
import { recordCompaction, recordReply, type Reading } from '../reading';
import { isCompression, promptOf, resultsOf } from './conversation';

export function meter(reading: Reading, record: unknown): void {
  reading.title = stringAt(record, '$set', 'summary') ?? reading.title;
  // After a rewind the context is smaller, by an amount that only the next reply shows.
  if (at(record, '$rewindTo') !== undefined) Object.assign(reading, { estimated: true, busy: false });
  const type = stringAt(record, 'type');
  if (type === 'error') reading.busy = false;
  if (type === 'user') reading.busy ||= promptOf(record) !== undefined || resultsOf(record).length > 0;
  if (type !== 'gemini') return;
  reading.busy = arrayAt(record, 'toolCalls').length > 0;
  reading.model = stringAt(record, 'model') ?? reading.model;
  // The input count includes cached tokens.
  const tokens = numberAt(record, 'tokens', 'input');
  if (tokens) recordReply(reading, tokens);
  else if (isCompression(record)) recordCompaction(reading, stringAt(record, 'id') ?? 'compressed', null);
}
