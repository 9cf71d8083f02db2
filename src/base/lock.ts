// A lock is a folder that holds one entry: its owner's sign of life. Renaming such a folder into place is atomic, and a
// dead owner's sign is removed by name, so of many racers exactly one wins. It may be held for any length of time.
import { readdir, rename, rm, rmdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onceFree } from './atomic-file';
import { BatonError, hasCode, ifExists, isReadOnly } from './errors';
import { BEAT_MS, heldLocks, LifeSign, readSign } from './life-sign';

const PATIENCE_MS = 30_000;

/** `work` is told if an owner before it has died with the lock in hand, and so may have left things behind. */
export async function withLock<T>(
  lock: string,
  work: (wasAbandoned: boolean) => Promise<T>,
  patienceMs = PATIENCE_MS,
): Promise<T> {
  const deadline = Date.now() + patienceMs;
  let wasAbandoned = false;
  let sign: LifeSign | undefined;
  while (!sign) {
    const dead = await untilFree(lock, deadline);
    if (await release(lock, dead)) wasAbandoned = true;
    sign = await tryToTake(lock);
  }
  heldLocks.add(sign);
  try {
    return await work(wasAbandoned);
  } finally {
    heldLocks.delete(sign);
    await release(lock, sign.name).finally(() => sign.close());
  }
}

/**
 * One lock in two places, for where some can write only the second and read the first. Each holds the one that it can,
 * and then looks at the other. If both are held, the holder of `usual` gives way.
 */
export async function withEitherLock<T>(
  { usual, spare, takes }: { usual: string; spare: string; takes: 'usual' | 'spare' },
  work: (wasAbandoned: boolean) => Promise<T>,
): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  if (takes === 'spare') {
    return withLock(spare, async (wasAbandoned) => {
      await removeOldClaims(spare);
      // A sandbox may hide it altogether.
      await untilFree(usual, deadline).catch((error: unknown) => {
        if (!isReadOnly(error)) throw error;
      });
      return work(wasAbandoned);
    });
  }
  for (let wasAbandoned = false; ;) {
    const done = await withLock(usual, async (too) => {
      wasAbandoned ||= too;
      return (await ownerOf(spare)) === undefined ? { result: await work(wasAbandoned) } : undefined;
    });
    if (done) return done.result;
    if (await release(spare, await untilFree(spare, deadline))) wasAbandoned = true;
  }
}

/** Returns the owner, if a dead one is left in it. */
async function untilFree(lock: string, deadline: number): Promise<string | undefined> {
  for (;;) {
    const owner = await ownerOf(lock);
    if (owner === undefined || (await hasDied(path.join(lock, owner)))) return owner;
    if (Date.now() >= deadline) {
      throw new BatonError(
        'blocked',
        `Another Baton process (${parseInt(owner)}) is writing here. Try again when it has finished.`,
      );
    }
    await sleep(5 + Math.random() * 30);
  }
}

async function ownerOf(lock: string): Promise<string | undefined> {
  return (await onceFree(() => ifExists(readdir(lock))))?.[0];
}

async function hasDied(sign: string): Promise<boolean> {
  const { owner, beat } = await onceFree(() => Promise.resolve(readSign(sign)));
  if (owner !== 'silent') return owner === 'dead';
  // Its clock may differ from this one, or both may just have woken from sleep.
  await sleep(4 * BEAT_MS);
  return readSign(sign).beat === beat;
}

async function tryToTake(lock: string): Promise<LifeSign | undefined> {
  const claim = `${lock}.${crypto.randomUUID()}`;
  const sign = await LifeSign.create(claim);
  try {
    await rename(claim, lock);
    sign.show(lock);
    return sign;
  } catch (error) {
    sign.close();
    await rm(claim, { recursive: true, force: true });
    if (hasCode(error, 'ENOTEMPTY', 'EEXIST') || (process.platform === 'win32' && hasCode(error, 'EPERM'))) {
      return undefined;
    }
    throw error;
  }
}

/** A claim lasts a moment, unless its maker is killed in that moment. */
async function removeOldClaims(lock: string): Promise<void> {
  const folder = path.dirname(lock);
  for (const claim of (await readdir(folder)).map((name) => path.join(folder, name))) {
    if (!claim.startsWith(lock) || !/^\.[0-9a-f-]{36}$/.test(claim.slice(lock.length))) continue;
    const made = (await ifExists(stat(claim)))?.mtimeMs ?? Infinity;
    if (Date.now() - made > PATIENCE_MS) await rm(claim, { recursive: true, force: true });
  }
}

/** Whether `owner` was still in it. */
async function release(lock: string, owner: string | undefined): Promise<boolean> {
  const wasHeld =
    owner !== undefined &&
    (await onceFree(() => ifExists(rm(path.join(lock, owner), { recursive: true }).then(() => true))));
  // Windows cannot rename onto an empty folder. Removing it fails, rightly, if a new owner has moved in.
  await rmdir(lock).catch(() => undefined);
  return wasHeld === true;
}
