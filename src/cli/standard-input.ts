import { fstatSync, readSync } from 'node:fs';
import { hasCode } from '../base/errors';

const CHUNK_BYTES = 64 * 1024;

/** All of it, or nothing from a terminal. `process.stdin` would load the streams, which a quiet hook has no time for. */
export function readStandardInput(): string {
  if (fstatSync(0).isCharacterDevice()) return '';
  const chunks: Buffer[] = [];
  for (;;) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    try {
      const length = readSync(0, chunk);
      if (length === 0) break;
      chunks.push(chunk.subarray(0, length));
    } catch (error) {
      // Windows reports a pipe's end as an error, and a pipe that does not block may be empty for a moment.
      if (hasCode(error, 'EOF')) break;
      if (!hasCode(error, 'EAGAIN')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
  return Buffer.concat(chunks).toString();
}
