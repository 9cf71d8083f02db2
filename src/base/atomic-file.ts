// Writes that a kill cannot tear: afterwards the file is either old or new.
import { access, chmod, chown, constants, mkdir, open, rename, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, ifExists } from './errors';
import { requireLocksHeld } from './life-sign';

const TEMPORARY = /\.baton-[0-9a-f-]{36}\.tmp$/;
/** About two seconds in all. */
const ATTEMPTS = 11;

export function temporaryName(file: string): string {
  return `${file}.baton-${crypto.randomUUID()}.tmp`;
}

/** True for what a killed writer may leave beside a file. */
export function isTemporary(name: string): boolean {
  return TEMPORARY.test(name);
}

/** Windows refuses to replace or remove a file that a reader or a virus scanner has open, which is seldom for long. */
export async function onceFree<T>(operation: () => Promise<T>, platform = process.platform): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await operation();
    } catch (error) {
      if (platform !== 'win32' || attempt === ATTEMPTS || !hasCode(error, 'EPERM', 'EACCES', 'EBUSY')) throw error;
      await sleep(2 ** attempt);
    }
  }
}

/** Replaces or creates `file`, which must not be a link. An existing file keeps its mode and owner; a new one gets `mode`. */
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
      await chown(temporary, old.uid, old.gid).catch(() => undefined); // Only root may give a file away.
      await chmod(temporary, old.mode);
    }
    requireLocksHeld();
    await onceFree(() => rename(temporary, file));
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}
