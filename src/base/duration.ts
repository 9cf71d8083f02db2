import { BatonError } from './errors';

export const DAY_MS = 86_400_000;
const UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS };

/** "90s", "2h" and the like, in milliseconds. */
export function parseDuration(text: string): number {
  const [, count, unit = ''] = /^(\d{1,6}(?:\.\d+)?)([smhd])$/.exec(text.trim()) ?? [];
  const duration = Number(count) * (UNITS[unit] ?? NaN);
  if (!(duration > 0)) {
    throw new BatonError('usage', `“${text}” is no length of time. Write it like 90s, 15m, 2h or 7d.`);
  }
  return duration;
}

export function describeDuration(ms: number): string {
  if (ms < 59_950) return `${Number((ms / 1000).toFixed(ms < 1000 ? 2 : 1))} s`;
  return ms < 3_600_000 ? `${Number((ms / 60_000).toFixed(1))} min` : `${Number((ms / 3_600_000).toFixed(1))} h`;
}
