// Standard input and output without Node's streams, which take a tenth of a short command's time to set up.
import { fstatSync, readSync, writeSync } from 'node:fs';
import { hasCode } from '../base/errors';

const CHUNK_BYTES = 64 * 1024;

/** Reads to the end of the input. Returns an empty string if the input is a terminal. */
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
      // Windows reports a pipe's end as an error, and a non-blocking pipe may be empty for a moment.
      if (hasCode(error, 'EOF')) break;
      if (!hasCode(error, 'EAGAIN')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
  return Buffer.concat(chunks).toString();
}

/** Prints all of a command's output. */
export function printOnce(text: string): void {
  const bytes = Buffer.from(text);
  let written = 0;
  try {
    // A Windows console needs the stream, which converts for its code page.
    if (process.platform !== 'win32') written = writeSync(1, bytes);
  } catch (error) {
    // The pipe is full or closed, and the stream below handles both cases.
    if (!hasCode(error, 'EAGAIN', 'EPIPE')) throw error;
  }
  if (written < bytes.length) process.stdout.on('error', () => undefined).write(bytes.subarray(written));
}
