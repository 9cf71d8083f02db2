// The hook's quick path, which runs after every tool call. It loads nothing but this, and reads the memo, a few files'
// times and the transcript's last records. Any doubt goes to the full look in `answer.ts`.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { tryParse } from '../../base/json';
import { stampNow } from '../../base/stamp';
import { claudeMeter } from '../../context/claude-code';
import { codexMeter } from '../../context/codex';
import { emptyReading, type Reading } from '../../context/reading';
import type { HookCall } from './call';
import { readMemo, type Gauge, type Memo } from './memo';
import { isPast } from './threshold';

const METERS = { 'claude-code': claudeMeter, codex: codexMeter };
const FIRST_BYTES = 32 * 1024;
const MOST_BYTES = 8 * 1024 * 1024;
const NEWLINE = 10;

export async function isQuiet(call: HookCall): Promise<boolean> {
  if (call.moment === 'start' || call.moment === 'compact' || call.moment === 'end') return false;
  const memo = readMemo(call);
  if (memo?.cwd !== call.cwd || memo.transcript !== call.transcript) return false;
  if (memo.stamp !== stampNow(memo.inputs)) return false;
  if (memo.gauge && call.transcript !== undefined && !needsNoNotice(call, call.transcript, memo.gauge)) return false;
  return call.moment !== 'stop' || isTreeUnchanged(memo);
}

async function isTreeUnchanged({ tree, root }: Memo): Promise<boolean> {
  if (!tree) return true;
  // Starting a process needs modules that the other moments should not pay for.
  const { stampTree } = await import('../../git/tree-stamp');
  return tree.stamp !== undefined && tree.stamp === stampTree(tree.top, root)?.value;
}

function needsNoNotice({ moment }: HookCall, transcript: string, gauge: Gauge): boolean {
  const { window, settledAt } = gauge;
  const agent = METERS[gauge.agent];
  const file = openSync(transcript, 'r');
  try {
    const { size } = fstatSync(file);
    const reading = lastReading(file, size, gauge);
    if (reading?.model !== gauge.model || (reading.reported && reading.reported.size !== window)) return false;
    if (reading.tokens === null || window === null) return true;
    if (!isPast(reading.tokens, window, agent.percent(reading.tokens, window), gauge.handoffAt)) return true;
    // A compaction arms the notice again.
    const isSettled =
      moment !== 'stop' && settledAt !== undefined && settledAt <= size && size - settledAt < MOST_BYTES;
    return isSettled && !readFrom(file, settledAt, size).includes(agent.compactionMark);
  } finally {
    closeSync(file);
  }
}

/** Goes back from the end to the last record that counts tokens. Undefined if that is too far. */
function lastReading(file: number, size: number, { agent, model }: Gauge): Reading | undefined {
  for (let span = FIRST_BYTES; span <= MOST_BYTES; span *= 4) {
    const tail = readFrom(file, Math.max(0, size - span), size);
    const reading = { ...emptyReading(), model };
    for (let end = tail.length; end > 0;) {
      const start = tail.lastIndexOf(NEWLINE, end - 1) + 1;
      if (start === 0 && span < size) break;
      METERS[agent].meter(reading, start < end ? tryParse(tail.toString('utf8', start, end)) : undefined);
      if (reading.tokens !== null || reading.compaction !== null || reading.model !== model) return reading;
      end = start - 1;
    }
    if (span >= size) return reading;
  }
  return undefined;
}

function readFrom(file: number, start: number, end: number): Buffer {
  const buffer = Buffer.allocUnsafe(end - start);
  return buffer.subarray(0, readSync(file, buffer, 0, buffer.length, start));
}
