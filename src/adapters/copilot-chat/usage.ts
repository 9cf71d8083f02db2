// How full a chat's context is, and the size at which Copilot summarizes it.
import { numberAt, stringAt } from '../../base/json';
import { msg } from '../../base/message';
import { windowsBefore } from '../common/compaction-point';
import { recordAutoCompaction, recordCompaction, recordReply, type Reading } from '../reading';
import type { WindowSize } from '../sessions';
import type { ChatState } from './chat-file';
import { isRunning, modelOf, summariesOf, tokensOf } from './request';

/** Copilot takes this share of what its tools leave of the input limit, so it summarizes a little later than this. */
const SUMMARIZED_AT = 0.85;

export function meterRequest(reading: Reading, request: unknown, limits: ChatState['limits']): void {
  const [tokens, summary] = [tokensOf(request), summariesOf(request).at(-1)];
  const isManual = stringAt(request, 'slashCommand', 'name') === 'compact';
  const limit = limits[stringAt(request, 'modelId') ?? ''];
  reading.model = modelOf(request) ?? null;
  reading.reported = limit
    ? {
        size: limit.input + limit.output,
        compactsAt: Math.floor(limit.input * SUMMARIZED_AT),
        tokens: tokens ?? 0,
        model: reading.model,
      }
    : null;
  reading.busy = isRunning(request);

  if (summary) {
    const summarized = numberAt(summary, 'usage', 'prompt_tokens');
    if (!isManual && summarized) {
      recordAutoCompaction(reading, Math.max(summarized, reading.tokens ?? 0), numberAt(request, 'timestamp'));
    }
    recordCompaction(reading, stringAt(request, 'requestId') ?? '', null);
    reading.unknownBecause = null;
  }
  // The count of a `/compact` is that of the conversation that it has replaced.
  if (isManual && summary) return;
  if (tokens !== undefined) recordReply(reading, tokens);
  // Until a turn has a count of its own, the context holds at least what it held before.
  else if (reading.busy && reading.tokens !== null) reading.estimated = true;
  else {
    reading.tokens = null;
    reading.estimated = false;
    reading.unknownBecause = msg`the editor has stored no token count for the last turn`;
  }
}

export function windows({ reported }: Reading): WindowSize[] {
  if (!reported?.compactsAt) return [];
  const detail = msg`where Copilot Chat summarizes: 85% of the model’s input limit`;
  return windowsBefore(
    { size: reported.compactsAt, source: 'model', detail, isSoft: true },
    { size: reported.size, source: 'reported', detail: msg`the model’s window` },
  );
}
