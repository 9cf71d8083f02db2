// Cache files can be rebuilt, so a failure to read or write one is ignored.
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from './atomic-file';
import { tryParse } from './json';

/** A hash of the source code. A cache from another build is invalid, because that build may compute another result. */
export const BUILD = process.env.BATON_BUILD ?? '';

/** The parsed JSON. Undefined if the file is missing or damaged. */
export async function readCacheFile(file: string): Promise<unknown> {
  return tryParse(await readFile(file, 'utf8').catch(() => ''));
}

export async function writeCacheFile(file: string, content: string | Buffer): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 })
    .then(() => writeAtomic(file, content, 0o600))
    .catch(() => undefined);
}

/** For a small JSON file, from a process that lives for milliseconds. After a crash it may be empty, which is harmless. */
export function writeCacheFileSync(file: string, content: string): void {
  const temporary = `${file}.${process.pid}`;
  try {
    mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(temporary, content, { mode: 0o600 });
    renameSync(temporary, file);
  } catch {
    // The next call reads everything again.
  }
}
