// Caches slow parses and search results for the next command. A cache failure only costs time.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { BUILD, readCacheFile, writeCacheFile } from '../base/cache-file';
import { at } from '../base/json';
import { localDay } from '../base/text';
import { shortHash, type Repository } from '../git/repository';

/** A shorter text is as fast to parse as its cache is to read. */
const LONG_TEXT = 32 * 1024;

export interface CachePlace {
  repo?: Pick<Repository, 'privateDir'> | undefined;
}

/** Caches one result per `name`. `parse` must return plain JSON data: a `Message` would become a string. */
export async function parseOnce<T>({ repo }: CachePlace, name: string, text: string, parse: () => T): Promise<T> {
  if (!repo || text.length < LONG_TEXT) return parse();
  const file = path.join(repo.privateDir, `parsed-${shortHash(name)}.cache`);
  // The result depends on the parser's build and on today's date, because future dates are capped at today.
  const parser = `${BUILD} ${localDay(new Date())}`;
  const key = createHash('sha256').update(parser).update(text).digest();
  try {
    const kept = await readFile(file);
    if (key.equals(kept.subarray(0, key.length))) return JSON.parse(kept.toString('utf8', key.length)) as T;
  } catch {
    // The cache is missing or damaged.
  }
  const value = parse();
  if (value !== undefined) await writeCacheFile(file, Buffer.concat([key, Buffer.from(JSON.stringify(value))]));
  return value;
}

export interface CacheResult<T> {
  /** Plain JSON data: a `Message` would become a string. */
  value: T;
  /** The value was slow to compute, so it is also cached on disk for the next command. */
  wasCostly: boolean;
}

const inMemory = new Map<string, { key: string; value: unknown }>();

/** Caches one value per `name` until `stamp` changes. */
export async function memoize<T>(
  { root, repo }: CachePlace & { root: string },
  name: string,
  stamp: string,
  find: () => Promise<CacheResult<T>>,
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
