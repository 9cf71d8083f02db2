import { copyFile, mkdir, rm, stat, utimes } from 'node:fs/promises';
import path from 'node:path';
import { temporaryName } from '../base/atomic-file';
import { ifExists } from '../base/errors';
import type { Repository } from './repository';

/** Lends `work` a private copy of an index. Where there is no index there is no copy, since git rejects an empty file. */
export async function withIndexCopy<T>(
  repo: Repository,
  source: string,
  work: (copy: string) => Promise<T>,
): Promise<T> {
  const copy = temporaryName(path.join(repo.privateDir, 'index'));
  await mkdir(repo.privateDir, { recursive: true, mode: 0o700 });
  try {
    const stats = await ifExists(stat(source));
    if (stats) {
      await ifExists(copyFile(source, copy));
      // Git rehashes files that are not older than the index. A fresh time would hide an edit made in the same second.
      await ifExists(utimes(copy, stats.atime, Math.floor(stats.mtimeMs / 1000)));
    }
    return await work(copy);
  } finally {
    await rm(copy, { force: true });
  }
}
