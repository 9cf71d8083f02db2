// Appends to a JSON Lines file that only its owner may read.
import { open } from 'node:fs/promises';
import path from 'node:path';
import { BatonError } from './errors';
import { requireLocksHeld } from './life-sign';

/** When it returns, the record would survive a power cut. */
export async function appendRecord(file: string, record: object): Promise<void> {
  // One write, and a line break before it too: a record torn by a crash then cannot swallow this one.
  const bytes = Buffer.from(`\n${JSON.stringify(record)}\n`);
  const handle = await open(file, 'a', 0o600);
  try {
    const isNew = (await handle.stat()).size === 0;
    requireLocksHeld();
    if ((await handle.write(bytes)).bytesWritten < bytes.length) {
      throw new BatonError('failed', `${file} could not be written whole. Free some disk space, and try again.`);
    }
    await handle.sync();
    if (isNew) for (const folder of [path.dirname(file), path.dirname(path.dirname(file))]) await syncFolder(folder);
  } finally {
    await handle.close();
  }
}

/** A new file is on the disk only once its name is. Windows cannot sync a folder. */
async function syncFolder(folder: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}
