// The window that Codex's `/status` uses.
import { msg } from '../../base/message';
import type { Reading } from '../reading';
import type { WindowSize } from '../sessions';

/** `/status` subtracts this from both the tokens and the window, as the cost of an empty session. */
const BASELINE = 12_000;

export function windows({ reported }: Reading): WindowSize[] {
  const detail = msg`reported by Codex; like /status, the percentage leaves out the first 12k`;
  return reported ? [{ size: reported.size, source: 'reported', detail }] : [];
}

export function percent(tokens: number, window: number): number {
  const used = window > BASELINE ? Math.max(0, tokens - BASELINE) / (window - BASELINE) : 1;
  return 100 - Math.round(100 * Math.max(0, 1 - used));
}
