// Files that can be made again, so that a failure to read or write one costs only time.
import { mkdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from './atomic-file';
import { tryParse } from './json';

/** Names the source that was built, since another build may compute another result. */
export const BUILD = process.env.BATON_BUILD ?? '';

/** The JSON in it. Undefined if it is absent or damaged. */
export async function readCacheFile(file: string): Promise<unknown> {
  return tryParse(await readFile(file, 'utf8').catch(() => ''));
}

/** Only its owner can read it. */
export async function writeCacheFile(file: string, content: string | Buffer): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 })
    .then(() => writeAtomic(file, content, 0o600))
    .catch(() => undefined);
}
