// Reads the context's size from the records of a Gemini CLI chat.
import { arrayAt, at, numberAt, stringAt } from '../../base/json';
import { recordCompaction, recordPendingCompaction, recordReply, settleCompaction, type Reading } from '../reading';
import type { ModelRequest } from '../sessions';
import { isCancellation, isCompression, isSentBack, promptOf, resultsOf } from './conversation';

export function meter(reading: Reading, record: unknown): void {
  reading.title = stringAt(record, '$set', 'summary') ?? reading.title;
  // After a rewind the context is smaller, by an amount that only the next reply shows.
  if (at(record, '$rewindTo') !== undefined) Object.assign(reading, { estimated: true, busy: false });
  const type = stringAt(record, 'type');
  const info = type === 'info' ? stringAt(record, 'content') : undefined;
  // `/compress` leaves an empty notice. Without a terminal it leaves none, and the chat goes on only if it is resumed.
  if (info === '' || at(record, '$set', 'sessionId') !== undefined) settleCompaction(reading, false);
  if (type === 'error' || isCancellation(record)) reading.busy = false;
  if (type === 'user') reading.busy ||= resultsOf(record).length > 0 || isSentBack(record) || !!promptOf(record);
  if (type === 'gemini') meterReply(reading, record);
}

function meterReply(reading: Reading, record: unknown): void {
  reading.busy = arrayAt(record, 'toolCalls').length > 0;
  // The input count includes cached tokens. It is the one that Gemini CLI compares with its threshold.
  const tokens = numberAt(record, 'tokens', 'input');
  if (tokens) {
    settleCompaction(reading, true);
    recordReply(reading, tokens);
  } else if (isCompression(record)) {
    recordPendingCompaction(reading, reading.estimated ? null : reading.tokens, stringAt(record, 'timestamp'));
    recordCompaction(reading, stringAt(record, 'id') ?? 'compressed', null);
  }
  reading.model = stringAt(record, 'model') ?? reading.model;
}

export function requestOf(record: unknown): ModelRequest | undefined {
  const tokens = stringAt(record, 'type') === 'gemini' && numberAt(record, 'tokens', 'input');
  return tokens ? { id: stringAt(record, 'id'), tokens } : undefined;
}
