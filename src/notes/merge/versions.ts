// The three versions of anything that is merged.
import { DAY_MS } from '../../base/duration';
import { findDate } from '../dates';

export type Side = 'ours' | 'theirs';

export type Versions<T> = Record<'base' | Side, T>;

export const SIDES = ['ours', 'theirs'] as const;

export function mapVersions<T, U>(
  { base, ours, theirs }: Versions<T>,
  map: (version: T, name: keyof Versions<T>) => U,
): Versions<U> {
  return { base: map(base, 'base'), ours: map(ours, 'ours'), theirs: map(theirs, 'theirs') };
}

/** The side that has the merged value. Undefined if both have changed it, in different ways. */
export function changedSide<T>({ base, ours, theirs }: Versions<T>): Side | undefined {
  if (ours === theirs || theirs === base) return 'ours';
  return ours === base ? 'theirs' : undefined;
}

/** The side with the later date, if the two texts differ in nothing else. A future date is a plan, not a time stamp. */
export function laterSide({ ours, theirs }: Record<Side, string>): Side | undefined {
  const [our, their] = [ours, theirs].map((text) => {
    const date = findDate(text);
    const end = date ? date.index + date.length : 0;
    if (!date || Date.parse(date.day) > Date.now() + DAY_MS) return undefined;
    return { time: date.day + text.slice(date.index, end), rest: text.slice(0, date.index) + text.slice(end) };
  });
  if (!our || our.rest !== their?.rest) return undefined;
  return our.time > their.time ? 'ours' : 'theirs';
}

/** Settles every disagreement for one side. The text is merged once for each, and the differences are the conflicts. */
export class Arbiter {
  /** The words that have lost. */
  readonly overruled: string[] = [];

  constructor(private readonly winner: Side) {}

  settle(words: Record<Side, string>): Side {
    this.overruled.push(words[this.winner === 'ours' ? 'theirs' : 'ours']);
    return this.winner;
  }
}
