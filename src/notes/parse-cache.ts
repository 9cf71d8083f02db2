// Keeps what was parsed from a long decision log or feature list, so that the next command need not parse the same text again.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { BUILD, writeCacheFile } from '../base/cache-file';
import { localDay } from '../base/text';
import { shortHash, type Repository } from '../git/repository';

/** A shorter text is parsed in about the time that its cache would be read in. */
const LONG_TEXT = 32 * 1024;

export interface CachePlace {
  repo?: Pick<Repository, 'privateDir'> | undefined;
}

/** One result is kept for each `name`, and a cache that fails costs only time. `parse` returns what JSON can hold. */
export async function parseOnce<T>({ repo }: CachePlace, name: string, text: string, parse: () => T): Promise<T> {
  if (!repo || text.length < LONG_TEXT) return parse();
  const file = path.join(repo.privateDir, `parsed-${shortHash(name)}.cache`);
  // The build names the parsers' source. They also go by the day, since no entry can be dated after it.
  const parser = `${BUILD} ${localDay(new Date())}`;
  const key = createHash('sha256').update(parser).update(text).digest();
  try {
    const kept = await readFile(file);
    if (key.equals(kept.subarray(0, key.length))) return JSON.parse(kept.toString('utf8', key.length)) as T;
  } catch {
    // It is absent or damaged.
  }
  const value = parse();
  await writeCacheFile(file, Buffer.concat([key, Buffer.from(JSON.stringify(value))]));
  return value;
}
