import { writeSync } from 'node:fs';
import { hasCode } from '../base/errors';

/** Prints all of a command's output. Setting up `process.stdout` takes a tenth of a short command's time. */
export function printOnce(text: string): void {
  const bytes = Buffer.from(text);
  let written = 0;
  try {
    // A Windows console needs the stream, which converts for its code page.
    if (process.platform !== 'win32') written = writeSync(1, bytes);
  } catch (error) {
    // The pipe is full or closed, and the stream knows what to do about either.
    if (!hasCode(error, 'EAGAIN', 'EPIPE')) throw error;
  }
  if (written < bytes.length) process.stdout.on('error', () => undefined).write(bytes.subarray(written));
}
