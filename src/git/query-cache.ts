// One command asks git the same questions many times, and each answer costs a process. So answers are kept in memory,
// for as long as their project is open. Each command, hook and reload of the sidebar opens the project again.
import type { Repository } from './repository';

const caches = new WeakMap<Repository, Map<string, { version: string; result: unknown }>>();

/**
 * Runs `query`, unless the last result for `key` has this `version`. The version must cover all that the result depends
 * on, as an object id or a stamp does. The caller must not change the result.
 */
export async function cachedQuery<T>(
  repo: Repository,
  key: string,
  version: string,
  query: () => Promise<T>,
): Promise<T> {
  const cache = caches.get(repo) ?? new Map<string, { version: string; result: unknown }>();
  caches.set(repo, cache);
  const last = cache.get(key);
  if (last?.version === version) return last.result as T;
  const result = await query();
  cache.set(key, { version, result });
  return result;
}
