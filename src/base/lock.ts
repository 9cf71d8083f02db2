// A lock is a folder with one entry: its owner's heartbeat. Renaming such a folder into place is atomic, and a dead
// owner's heartbeat is removed by name, so exactly one contender wins. A lock may be held for any length of time.
import { readdir, rename, rm, rmdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { retryWhileBusy } from './atomic-file';
import { BatonError, hasCode, ifExists, ifPermitted } from './errors';
import { msg } from './message';
import { Heartbeat, HEARTBEAT_MS, heldLocks, readHeartbeat } from './process';

const TIMEOUT_MS = 30_000;

/** `wasAbandoned` tells `work` that a previous owner died while holding the lock, and may have left files behind. */
export async function withLock<T>(
  lock: string,
  work: (wasAbandoned: boolean) => Promise<T>,
  timeoutMs = TIMEOUT_MS,
): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  let wasAbandoned = false;
  let heartbeat: Heartbeat | undefined;
  while (!heartbeat) {
    const dead = await waitUntilFree(lock, deadline);
    if (await release(lock, dead)) wasAbandoned = true;
    heartbeat = await tryAcquire(lock);
  }
  heldLocks.add(heartbeat);
  try {
    return await work(wasAbandoned);
  } finally {
    heldLocks.delete(heartbeat);
    await release(lock, heartbeat.name).finally(() => heartbeat.close());
  }
}

/**
 * One lock with two locations, for when some processes can write `fallback` but can only read `primary`. Each process
 * takes the location that it can write, then checks the other. If both are held, the owner of `primary` yields.
 */
export async function withEitherLock<T>(
  { primary, fallback, takes }: { primary: string; fallback: string; takes: 'primary' | 'fallback' },
  work: (wasAbandoned: boolean) => Promise<T>,
): Promise<T> {
  const deadline = Date.now() + TIMEOUT_MS;
  if (takes === 'fallback') {
    return withLock(fallback, async (wasAbandoned) => {
      await removeOldClaims(fallback);
      // A sandbox may not allow reading the primary lock at all.
      await ifPermitted(waitUntilFree(primary, deadline));
      return work(wasAbandoned);
    });
  }
  for (let wasAbandoned = false; ;) {
    const done = await withLock(primary, async (isAbandoned) => {
      wasAbandoned ||= isAbandoned;
      return (await ownerOf(fallback)) === undefined ? { result: await work(wasAbandoned) } : undefined;
    });
    if (done) return done.result;
    if (await release(fallback, await waitUntilFree(fallback, deadline))) wasAbandoned = true;
  }
}

/** Waits until the lock has no live owner. Returns the dead owner, if there is one. */
async function waitUntilFree(lock: string, deadline: number): Promise<string | undefined> {
  for (;;) {
    const owner = await ownerOf(lock);
    if (owner === undefined || (await hasDied(path.join(lock, owner)))) return owner;
    if (Date.now() >= deadline) {
      const message = msg`Another Baton process (${parseInt(owner)}) is writing here. Try again when it has finished.`;
      throw new BatonError('blocked', message);
    }
    await sleep(5 + Math.random() * 30);
  }
}

async function ownerOf(lock: string): Promise<string | undefined> {
  return (await retryWhileBusy(() => ifExists(readdir(lock))))?.[0];
}

async function hasDied(heartbeat: string): Promise<boolean> {
  const { owner, beat } = await retryWhileBusy(() => Promise.resolve(readHeartbeat(heartbeat)));
  if (owner !== 'stale') return owner === 'dead';
  // The owner's clock may differ, or both processes may just have woken from sleep, so wait for another beat.
  await sleep(4 * HEARTBEAT_MS);
  return readHeartbeat(heartbeat).beat === beat;
}

async function tryAcquire(lock: string): Promise<Heartbeat | undefined> {
  const claim = `${lock}.${crypto.randomUUID()}`;
  const heartbeat = await Heartbeat.create(claim);
  try {
    await rename(claim, lock);
    heartbeat.start(lock);
    return heartbeat;
  } catch (error) {
    heartbeat.close();
    await rm(claim, { recursive: true, force: true });
    if (hasCode(error, 'ENOTEMPTY', 'EEXIST') || (process.platform === 'win32' && hasCode(error, 'EPERM'))) {
      return undefined;
    }
    throw error;
  }
}

/** A claim (a lock folder before its rename) is left behind only by a killed process. */
async function removeOldClaims(lock: string): Promise<void> {
  const folder = path.dirname(lock);
  for (const claim of (await readdir(folder)).map((name) => path.join(folder, name))) {
    if (!claim.startsWith(lock) || !/^\.[0-9a-f-]{36}$/.test(claim.slice(lock.length))) continue;
    const made = (await ifExists(stat(claim)))?.mtimeMs ?? Infinity;
    if (Date.now() - made > TIMEOUT_MS) await rm(claim, { recursive: true, force: true });
  }
}

/** Returns whether `owner` still held the lock. */
async function release(lock: string, owner: string | undefined): Promise<boolean> {
  const wasHeld =
    owner !== undefined &&
    (await retryWhileBusy(() => ifExists(rm(path.join(lock, owner), { recursive: true }).then(() => true))));
  // Windows cannot rename onto an empty folder. If the lock has a new owner, this fails as it should.
  await rmdir(lock).catch(() => undefined);
  return wasHeld === true;
}
