// Remembers what has been announced, across reloads and across windows. The editor's own storage is saved late and
// is not shared atomically, so each claim is a file that only one window can create.
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { hasCode } from '../base/errors';
import { shortHash } from '../git/repository';

export class Once {
  private readonly claimed = new Set<string>();
  private readonly folder: string;

  constructor(storage: string) {
    this.folder = path.join(storage, 'announced');
  }

  /** True for the first caller with this key, ever. */
  async claim(key: string): Promise<boolean> {
    if (this.claimed.has(key)) return false;
    this.claimed.add(key);
    try {
      await mkdir(this.folder, { recursive: true });
      await writeFile(path.join(this.folder, shortHash(key)), '', { flag: 'wx' });
      return true;
    } catch (error) {
      // Where nothing can be stored, a repeat after a reload is better than no warning.
      return !hasCode(error, 'EEXIST');
    }
  }
}
