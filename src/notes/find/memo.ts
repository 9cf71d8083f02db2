// Keeps what the search for notes found out, for as long as the files that it came from stay the same.
import path from 'node:path';
import { BUILD, readCacheFile, writeCacheFile } from '../../base/cache-file';
import { at } from '../../base/json';
import type { CachePlace } from '../parse-cache';

export interface Finding<T> {
  /** What JSON can hold. */
  value: T;
  /** It is worth a file in git's directory, so that the next command has it too. */
  wasCostly: boolean;
}

const inMemory = new Map<string, { key: string; value: unknown }>();

/** One value is kept for each `name`, until `stamp` changes. A cache that fails costs only time. */
export async function memoize<T>(
  { root, repo }: CachePlace & { root: string },
  name: string,
  stamp: string,
  find: () => Promise<Finding<T>>,
): Promise<T> {
  const [slot, key] = [`${name} ${root}`, `${BUILD} ${stamp}`];
  const known = inMemory.get(slot);
  if (known?.key === key) return known.value as T;

  const file = repo && path.join(repo.privateDir, `found-${name}.cache`);
  const stored = file && (await readCacheFile(file));
  const { value, wasCostly } =
    at(stored, 'key') === key ? { value: at(stored, 'value') as T, wasCostly: false } : await find();
  inMemory.set(slot, { key, value });
  if (file && wasCostly) {
    await writeCacheFile(file, JSON.stringify({ key, value }));
  }
  return value;
}
