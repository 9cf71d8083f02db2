import { BatonError } from './errors';
import { msg, type Text } from './message';

export const DAY_MS = 86_400_000;
const UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS };

/** Converts a duration such as "90s" or "2h" to milliseconds. */
export function parseDuration(text: string): number {
  const [, count, unit = ''] = /^(\d{1,6}(?:\.\d+)?)([smhd])$/.exec(text.trim()) ?? [];
  const duration = Number(count) * (UNITS[unit] ?? NaN);
  if (!(duration > 0)) {
    throw new BatonError('usage', msg`Invalid duration “${text}”. Use a value such as 90s, 15m, 2h or 7d.`);
  }
  return duration;
}

export function describeDuration(ms: number): Text {
  if (ms < 59_950) return msg`${Number((ms / 1000).toFixed(ms < 1000 ? 2 : 1))} s`;
  return ms < 3_600_000 ? msg`${Number((ms / 60_000).toFixed(1))} min` : msg`${Number((ms / 3_600_000).toFixed(1))} h`;
}
