import type { Feature } from '../../notes/features/feature';
import type { Guard } from './guard';
import { matchEntries } from './match';

/** Those of `features` that passed in the guard's baseline already. */
export function passingInBaseline(guard: Guard | undefined, features: readonly Feature[]): Set<Feature> {
  const pairs = [...matchEntries<Feature>(guard?.promised ?? [], features)];
  return new Set(pairs.filter(([old]) => old.passes).map(([, now]) => now));
}
