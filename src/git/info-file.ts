// The files in git's `info` folder, which Baton shares with the user. The user's lines may be in any encoding, so the
// text is handled as latin1, one character for each byte.
import { existsSync, readFileSync } from 'node:fs';
import { writeAtomic } from '../base/atomic-file';
import { resolveLinks } from '../base/paths';

export function readInfoFile(file: string): string {
  return existsSync(file) ? readFileSync(file, 'latin1') : '';
}

export async function writeInfoFile(file: string, text: string): Promise<void> {
  await writeAtomic(await resolveLinks(file), Buffer.from(text, 'latin1'));
}

/** `text` as it reads in such a file. */
export function asInfoText(text: string): string {
  return Buffer.from(text).toString('latin1');
}
