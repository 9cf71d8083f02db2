// The window size that Claude Code's `/context` uses. The transcript rarely states it, so it is derived in the same way
// as in Claude Code: from the model, then from the auto-compact settings.
import { at, isRecord } from '../../base/json';
import { msg } from '../../base/message';
import type { Reading } from '../reading';
import type { WindowSize } from '../sessions';
import { COMPACTING_MODELS, compactsOnlyWhenFull, namesOfModel, SMALL_MODELS, withoutSuffix } from './models';
import { readSettings, type Settings } from './settings';

const SMALL = 200_000;
const LARGE = 1_000_000;
const AUTO_COMPACT = 400_000;
const LEAST_AUTO_COMPACT = 100_000;

/** Claude Code compacts this far below its window, to leave room for the summary. */
const HEADROOM = 33_000;
/** The variable gives a percentage of the window without the room for one reply. */
const PERCENT_VARIABLE = 'CLAUDE_AUTOCOMPACT_PCT_OVERRIDE';
const REPLY_ROOM = 20_000;
/** Matches the name of every setting and variable that this file reads. */
const WINDOW_SETTING = /autoCompact|COMPACT|_CONTEXT/;

export function windows(reading: Reading, home: string, cwd: string): WindowSize[] {
  const settings = readSettings(home, cwd);
  const model = reading.model ?? '';
  const full = modelWindow(model, settings);
  const switchedOff = switchedOffBy(settings);
  const chosen = switchedOff === undefined ? chosenWindow(model, settings) : undefined;
  const isProactive = switchedOff === undefined && (chosen !== undefined || !compactsOnlyWhenFull(model));
  const share = isProactive ? earlyShare(settings) : undefined;
  // A percentage replaces the default auto-compact window, but not one that the user chose.
  const wanted = chosen ?? (share === undefined ? defaultWindow(model, switchedOff) : undefined);
  const usual = withReported(wanted && wanted.size <= full.size ? wanted : full, reading, settings);
  const larger = [full.size, LARGE].map((size): WindowSize => ({
    size,
    source: 'assumed',
    detail: msg`assumed, since the session exceeds its usual window`,
  }));
  return [
    ...(share === undefined ? [] : earlyPoint(usual[0], share)),
    ...[...usual, ...larger].map((window) => ({
      ...window,
      compactsAt: Math.max(window.size - HEADROOM, window.size / 2),
    })),
  ];
}

/** `/context` shows what flags and unseen variables did, so its figure comes first while it is up to date. */
function withReported(derived: WindowSize, reading: Reading, settings: Settings): [WindowSize, ...WindowSize[]] {
  const { reported } = reading;
  const model = reading.model ?? '';
  if (!reported || withoutSuffix(reported.model ?? '') !== withoutSuffix(model)) return [derived];
  const stated: WindowSize = { size: reported.size, source: 'reported', detail: msg`reported by /context` };
  // After resuming above 200k, `/context` shows a larger window for a while, but the session still compacts at 400k.
  const isInflated = COMPACTING_MODELS.test(model) && reported.tokens > SMALL && reported.size > derived.size;
  const isOutdated = settings.lastChangeTo(WINDOW_SETTING) > (reported.time ?? Infinity);
  return isInflated || isOutdated ? [derived, stated] : [stated, derived];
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

/** The name of the variable or setting that turns auto-compaction off. */
function switchedOffBy(settings: Settings): string | undefined {
  const isEnabled = settings.layers.map((layer) => layer.autoCompactEnabled).findLast((value) => value !== undefined);
  return (
    ['DISABLE_AUTO_COMPACT', 'DISABLE_COMPACT'].find((name) => isOn(settings.variable(name))) ??
    (isEnabled === false ? 'autoCompactEnabled' : undefined)
  );
}

function defaultWindow(model: string, switchedOff: string | undefined): WindowSize | undefined {
  if (!COMPACTING_MODELS.test(model)) return undefined;
  if (switchedOff !== undefined) return setBy(switchedOff, LARGE);
  return { size: AUTO_COMPACT, source: 'model', detail: msg`the model’s auto-compact window` };
}

/** Claude Code raises a variable that is too small to the minimum, but ignores a setting that is too small. */
function chosenWindow(model: string, settings: Settings): WindowSize | undefined {
  const variable = parseTokens(settings.variable('CLAUDE_CODE_AUTO_COMPACT_WINDOW'));
  if (variable) return setBy('CLAUDE_CODE_AUTO_COMPACT_WINDOW', Math.max(variable, LEAST_AUTO_COMPACT));
  // The model's own value comes first only within a file.
  const setting = settings.layers
    .toReversed()
    .flatMap((layer) => [...sectionsFor(model, layer.modelSettings), layer])
    .map((section) => at(section, 'autoCompactWindow'))
    .find((value) => value === 'auto' || (typeof value === 'number' && value >= LEAST_AUTO_COMPACT));
  return typeof setting === 'number' ? setBy('autoCompactWindow', setting) : undefined;
}

function sectionsFor(model: string, byModel: unknown): unknown[] {
  return isRecord(byModel) ? namesOfModel(model, Object.keys(byModel)).map((name) => byModel[name]) : [];
}

function earlyShare(settings: Settings): number | undefined {
  const percent = parseFloat(settings.variable(PERCENT_VARIABLE));
  return percent > 0 && percent <= 100 ? percent / 100 : undefined;
}

/** `/context` does not show this point, and the variable cannot postpone a compaction. */
function earlyPoint({ size }: WindowSize, share: number): WindowSize[] {
  const point = Math.floor((size - REPLY_ROOM) * share);
  return point > 0 && point < size - HEADROOM ? [{ ...setBy(PERCENT_VARIABLE, point), isSoft: true }] : [];
}

function setBy(name: string, size: number): WindowSize {
  return { size, source: 'setting', detail: msg`set by Claude Code’s ${name}` };
}

function isOn(value: string): boolean {
  return /^(?:1|true|yes|on)$/i.test(value.trim());
}

function parseTokens(value: string): number | undefined {
  const [, digits, unit = ''] = /^(\d+(?:\.\d+)?)([km]?)$/.exec(value.trim().toLowerCase()) ?? [];
  return digits === undefined ? undefined : Math.round(Number(digits) * ({ k: 1000, m: 1_000_000 }[unit] ?? 1));
}
