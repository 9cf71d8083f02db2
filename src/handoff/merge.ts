import { diff3Merge } from 'node-diff3';
import { splitLines } from '../base/text';

/** Both sets of changes to `base`. Undefined if they touch the same lines. */
export function mergeTexts(base: string, ours: string, theirs: string): string | undefined {
  if (base === theirs || base === ours) return base === ours ? theirs : ours;
  const regions = diff3Merge(splitLines(ours), splitLines(base), splitLines(theirs));
  return regions.some((region) => region.conflict) ? undefined : regions.flatMap((region) => region.ok ?? []).join('');
}
