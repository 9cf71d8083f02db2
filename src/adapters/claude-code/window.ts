// The window size that Claude Code's `/context` uses. The transcript rarely states it, so it is derived in the same way
// as in Claude Code: from the model, then from the auto-compact settings.
import { numberAt } from '../../base/json';
import { msg } from '../../base/message';
import type { Reading } from '../reading';
import type { WindowSize } from '../sessions';
import { readSettings, type Settings } from './settings';

const SMALL = 200_000;
const LARGE = 1_000_000;
const AUTO_COMPACT = 400_000;
const LEAST_AUTO_COMPACT = 100_000;

/** Models with a 1M window that compact at 400k. */
const COMPACTING_MODELS = /(?:opus-(?:4-[78]|5)|sonnet-5|haiku-5|fable-5)(?!\d)/;
/** Models with a 200k window, or 1M when asked for as `[1m]`. */
const SMALL_MODELS = /(?:opus|sonnet|haiku)-4(?!\d)|claude-3/;

/** Claude Code compacts this far below its window, to leave room for the summary. */
const HEADROOM = 33_000;

export function windows(reading: Reading, home: string, cwd: string): WindowSize[] {
  return sizesOf(reading, readSettings(home, cwd)).map((window) => ({ ...window, compactsAt: window.size - HEADROOM }));
}

function sizesOf(reading: Reading, settings: Settings): WindowSize[] {
  const model = reading.model ?? '';
  const full = modelWindow(model, settings);
  const derived = autoCompactWindow(model, full, settings);
  const larger = [full.size, LARGE].map((size): WindowSize => ({
    size,
    source: 'assumed',
    detail: msg`assumed, since the session exceeds its usual window`,
  }));

  const { reported } = reading;
  if (!reported || withoutSuffix(reported.model ?? '') !== withoutSuffix(model)) return [derived, ...larger];
  const stated: WindowSize = { size: reported.size, source: 'reported', detail: msg`reported by /context` };
  // After resuming above 200k, `/context` shows a larger window for a while, but the session still compacts at 400k.
  const isInflated = COMPACTING_MODELS.test(model) && reported.tokens > SMALL && reported.size > derived.size;
  return isInflated ? [derived, stated, ...larger] : [stated, derived, ...larger];
}

function modelWindow(model: string, settings: Settings): WindowSize {
  const known = COMPACTING_MODELS.test(model) || SMALL_MODELS.test(model);
  const stated = parseTokens(settings.variable('CLAUDE_CODE_MAX_CONTEXT_TOKENS'));
  if (!known && stated) return setBy('CLAUDE_CODE_MAX_CONTEXT_TOKENS', stated);
  if (isOn(settings.variable('CLAUDE_CODE_DISABLE_1M_CONTEXT'))) return setBy('CLAUDE_CODE_DISABLE_1M_CONTEXT', SMALL);
  if (!known) {
    return { size: LARGE, source: 'assumed', detail: msg`assumed, as Claude Code does for an unknown model` };
  }
  const size = COMPACTING_MODELS.test(model) || model !== withoutSuffix(model) ? LARGE : SMALL;
  return { size, source: 'model', detail: msg`the model’s window` };
}

function autoCompactWindow(model: string, full: WindowSize, settings: Settings): WindowSize {
  const switchedOff =
    ['DISABLE_AUTO_COMPACT', 'DISABLE_COMPACT'].find((name) => isOn(settings.variable(name))) ??
    (settings.values.autoCompactEnabled === false ? 'autoCompactEnabled' : undefined);
  if (switchedOff) return COMPACTING_MODELS.test(model) && full.size === LARGE ? setBy(switchedOff, LARGE) : full;

  // Claude Code raises a variable that is too small to the minimum, but ignores a setting that is too small.
  const variable = parseTokens(settings.variable('CLAUDE_CODE_AUTO_COMPACT_WINDOW'));
  const setting = numberAt(settings.values, 'autoCompactWindow') ?? 0;
  let wanted: WindowSize | undefined;
  if (variable) wanted = setBy('CLAUDE_CODE_AUTO_COMPACT_WINDOW', Math.max(variable, LEAST_AUTO_COMPACT));
  else if (setting >= LEAST_AUTO_COMPACT) wanted = setBy('autoCompactWindow', setting);
  else if (COMPACTING_MODELS.test(model)) {
    wanted = { size: AUTO_COMPACT, source: 'model', detail: msg`the model’s auto-compact window` };
  }
  return wanted && wanted.size <= full.size ? wanted : full;
}

function setBy(name: string, size: number): WindowSize {
  return { size, source: 'setting', detail: msg`set by Claude Code’s ${name}` };
}

function withoutSuffix(model: string): string {
  return model.replace(/\[1m\]$/i, '');
}

function isOn(value: string): boolean {
  return /^(?:1|true|yes|on)$/i.test(value.trim());
}

function parseTokens(value: string): number | undefined {
  const [, digits, unit = ''] = /^(\d+(?:\.\d+)?)([km]?)$/.exec(value.trim().toLowerCase()) ?? [];
  return digits === undefined ? undefined : Math.round(Number(digits) * ({ k: 1000, m: 1_000_000 }[unit] ?? 1));
}
