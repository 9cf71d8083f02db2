// Standard input and output without Node's streams, which take a tenth of a short command's time to set up.
import { fstatSync, readSync, writeSync } from 'node:fs';
import { hasCode } from '../base/errors';
import { tryParse } from '../base/json';

const CHUNK_BYTES = 64 * 1024;

/** The JSON on standard input, as soon as it is whole: some agents keep the pipe open. Undefined for a terminal. */
export function readJsonInput(): unknown {
  if (fstatSync(0).isCharacterDevice()) return undefined;
  const chunks: Buffer[] = [];
  const parse = (): unknown => tryParse(Buffer.concat(chunks).toString().trim());
  for (;;) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    try {
      const length = readSync(0, chunk);
      if (length === 0) break;
      chunks.push(chunk.subarray(0, length));
      const mayBeWhole = chunk
        .toString('latin1', Math.max(0, length - 8), length)
        .trimEnd()
        .endsWith('}');
      const input = mayBeWhole ? parse() : undefined;
      if (input !== undefined) return input;
    } catch (error) {
      // Windows reports a pipe's end as an error, and a non-blocking pipe may be empty for a moment.
      if (hasCode(error, 'EOF')) break;
      if (!hasCode(error, 'EAGAIN')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
  return parse();
}

/** Prints all of a command's output. Returns false if a part is still waiting in a stream. */
export function printOnce(text: string): boolean {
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
  return written === bytes.length;
}
