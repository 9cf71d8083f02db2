// Writes files atomically: after a crash, a file has either its old or its new content.
import { constants } from 'node:fs';
import { access, chmod, chown, mkdir, open, rename, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, ifExists } from './errors';
import { requireLocksHeld } from './process';

const TEMPORARY = /\.baton-[0-9a-f-]{36}\.tmp$/;
/** About two seconds in total. */
const ATTEMPTS = 11;

export function temporaryName(file: string): string {
  return `${file}.baton-${crypto.randomUUID()}.tmp`;
}

/** Whether this is a temporary file, which a killed writer can leave behind. */
export function isTemporary(name: string): boolean {
  return TEMPORARY.test(name);
}

/** Retries on Windows, which cannot replace or remove a file while a reader or a virus scanner has it open. */
export async function retryWhileBusy<T>(operation: () => Promise<T>, platform = process.platform): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await operation();
    } catch (error) {
      if (platform !== 'win32' || attempt === ATTEMPTS || !hasCode(error, 'EPERM', 'EACCES', 'EBUSY')) throw error;
      await sleep(2 ** attempt);
    }
  }
}

/** `file` must not be a link. An existing file keeps its mode and owner; a new file gets `mode`. */
export async function writeAtomic(file: string, content: Uint8Array | string, mode = 0o666): Promise<void> {
  const old = await ifExists(stat(file));
  // A rename would replace a read-only file without complaint.
  if (old) await access(file, constants.W_OK);
  else await mkdir(path.dirname(file), { recursive: true });
  const temporary = temporaryName(file);
  try {
    const handle = await open(temporary, 'wx', old?.mode ?? mode);
    try {
      await handle.writeFile(content);
      await handle.sync();
    } finally {
      await handle.close();
    }
    if (old) {
      await chown(temporary, old.uid, old.gid).catch(() => undefined); // Only root can change the owner.
      await chmod(temporary, old.mode);
    }
    requireLocksHeld();
    await retryWhileBusy(() => rename(temporary, file));
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}
