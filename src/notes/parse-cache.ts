// Keeps what was parsed from a long state file, so that the next command need not parse the same text again.
import { createHash } from 'node:crypto';
import { mkdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../base/atomic-file';
import { localDay } from '../base/text';
import { shortHash, type Repository } from '../git/repository';

/** A shorter text is parsed in about the time that its cache would be read in. */
const LONG_TEXT = 32 * 1024;

export interface CachePlace {
  repo?: Pick<Repository, 'privateDir'> | undefined;
}

interface Format {
  serialize(value: unknown): Buffer;
  deserialize(bytes: Buffer): unknown;
}

const JSON_FORMAT: Format = {
  serialize: (value) => Buffer.from(JSON.stringify(value)),
  deserialize: (bytes): unknown => JSON.parse(bytes.toString()),
};

/**
 * One result is kept for each `name`, and a cache that fails costs only time. `parse` returns what JSON can hold; as a
 * `graph`, which is slower to read, it may hold one object in several places.
 */
export async function parseOnce<T>(
  { repo }: CachePlace,
  name: string,
  text: string,
  parse: () => T,
  shape: 'tree' | 'graph' = 'tree',
): Promise<T> {
  if (!repo || text.length < LONG_TEXT) return parse();
  const format: Format = shape === 'tree' ? JSON_FORMAT : await import('node:v8');
  const file = path.join(repo.privateDir, `parsed-${shortHash(name)}.cache`);
  // The build names the parsers' source. They also go by the day, since no entry can be dated after it.
  const parser = `${process.env.BATON_BUILD ?? ''} ${localDay(new Date())}`;
  const key = createHash('sha256').update(parser).update(text).digest();
  try {
    const kept = await readFile(file);
    if (key.equals(kept.subarray(0, key.length))) return format.deserialize(kept.subarray(key.length)) as T;
  } catch {
    // It is absent or damaged, or a newer Node wrote it.
  }
  const value = parse();
  await mkdir(repo.privateDir, { recursive: true, mode: 0o700 })
    .then(() => writeAtomic(file, Buffer.concat([key, format.serialize(value)]), 0o600))
    .catch(() => undefined);
  return value;
}
