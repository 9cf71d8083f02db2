// The window that Codex's `/status` uses, or the lower limit at which the user has it compact.
import { msg } from '../../base/message';
import type { Reading } from '../reading';
import type { WindowSize } from '../sessions';
import { numberSetting } from './config';

/** `/status` subtracts this from both the tokens and the window, as the cost of an empty session. */
const BASELINE = 12_000;
const LIMIT = 'model_auto_compact_token_limit';

export function windows({ reported }: Reading, home: string, cwd: string): WindowSize[] {
  if (!reported) return [];
  const detail = msg`reported by Codex; like /status, the percentage leaves out the first 12k`;
  const stated: WindowSize = { size: reported.size, source: 'reported', detail };
  const limit = numberSetting(home, cwd, LIMIT) ?? 0;
  if (limit <= 0 || limit >= stated.size) return [stated];
  return [{ size: limit, source: 'setting', detail: msg`set by Codex’s ${LIMIT}`, isSoft: true }, stated];
}

export function percent(tokens: number, window: number): number {
  const used = window > BASELINE ? Math.max(0, tokens - BASELINE) / (window - BASELINE) : 1;
  return 100 - Math.round(100 * Math.max(0, 1 - used));
}
