// A lock is a folder that holds one file, named for its owner. Renaming such a folder into place is atomic, and a dead
// owner's file is removed by name, so of many racers exactly one wins. Age never frees a lock: a stalled owner keeps it.
import { mkdir, readdir, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onceFree, temporaryName } from './atomic-file';
import { BatonError, hasCode, ifExists } from './errors';
import { identityOf, runningPid } from './process';

const PATIENCE_MS = 30_000;

/** `work` is told if an owner before it has died with the lock in hand, and so may have left things behind. */
export async function withLock<T>(
  lock: string,
  work: (wasAbandoned: boolean) => Promise<T>,
  patienceMs = PATIENCE_MS,
): Promise<T> {
  const owner = `${identityOf()}_${crypto.randomUUID()}`;
  const deadline = Date.now() + patienceMs;
  let wasAbandoned = false;
  while (!(await tryToTake(lock, owner))) {
    const [other] = (await onceFree(() => ifExists(readdir(lock)))) ?? [];
    const holder = runningPid(other ?? '');
    if (holder === undefined) {
      wasAbandoned ||= other !== undefined;
      await release(lock, other);
    } else if (Date.now() > deadline) {
      throw new BatonError(
        'blocked',
        `Another Baton process (${holder}) is writing here. Try again when it has finished.`,
      );
    } else await sleep(5 + Math.random() * 30);
  }
  try {
    return await work(wasAbandoned);
  } finally {
    await release(lock, owner);
  }
}

async function tryToTake(lock: string, owner: string): Promise<boolean> {
  const claim = temporaryName(lock);
  await mkdir(claim, { recursive: true, mode: 0o700 });
  await writeFile(path.join(claim, owner), '');
  try {
    await rename(claim, lock);
    return true;
  } catch (error) {
    await rm(claim, { recursive: true, force: true });
    if (hasCode(error, 'ENOTEMPTY', 'EEXIST') || (process.platform === 'win32' && hasCode(error, 'EPERM'))) {
      return false;
    }
    throw error;
  }
}

async function release(lock: string, owner?: string): Promise<void> {
  if (owner) await onceFree(() => rm(path.join(lock, owner), { force: true }));
  // Windows cannot rename onto an empty folder. Removing it fails, rightly, if a new owner has moved in.
  await rmdir(lock).catch(() => undefined);
}
