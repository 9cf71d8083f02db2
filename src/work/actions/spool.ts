// Takes a command's output through a file that has no name. A pipe would kill a deploy at its next line of output if
// Baton died, and a named file would keep secrets unmasked.
import { open, rm, type FileHandle } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { temporaryName } from '../../base/atomic-file';
import { readRange } from '../../base/read-range';

const PAUSE_MS = 25;
const CHUNK_BYTES = 1024 * 1024;
/** More than a log keeps. */
const KEPT_BYTES = 128 * 1024;

export class Spool {
  private offset = 0;
  private kept = Buffer.alloc(0);
  private isClosing = false;
  private readonly following: Promise<void>;

  private constructor(
    private readonly handle: FileHandle,
    private readonly onBytes: (bytes: Buffer) => void,
  ) {
    this.following = this.follow();
  }

  static async open(folder: string, onBytes: (bytes: Buffer) => void): Promise<Spool> {
    const file = temporaryName(path.join(folder, 'output'));
    const handle = await open(file, 'ax+', 0o600);
    await rm(file);
    return new Spool(handle, onBytes);
  }

  get fd(): number {
    return this.handle.fd;
  }

  /** Passes the rest on, and returns the end of the output. */
  async close(): Promise<string> {
    this.isClosing = true;
    await this.following;
    await this.drain();
    await this.handle.close();
    return this.kept.toString();
  }

  private async follow(): Promise<void> {
    while (!this.isClosing) {
      await this.drain();
      await sleep(PAUSE_MS);
    }
  }

  private async drain(): Promise<void> {
    const { size } = await this.handle.stat();
    // `> /dev/stdout` empties the file.
    if (size < this.offset) this.offset = 0;
    while (this.offset < size) {
      const bytes = await readRange(this.handle, this.offset, Math.min(size, this.offset + CHUNK_BYTES));
      if (bytes.length === 0) return;
      this.offset += bytes.length;
      this.kept = Buffer.concat([this.kept, bytes]).subarray(-KEPT_BYTES);
      this.onBytes(bytes);
    }
  }
}
