// Reads JSON Lines by byte range, so that no reader needs a whole transcript in memory. Reads are synchronous, for the
// reason that `../files.ts` gives, but the event loop runs between large ones.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { tryParse } from '../../../base/json';

const NEWLINE = 10;
const FIRST_CHUNK = 32 * 1024;
const LARGEST_CHUNK = 4 * 1024 * 1024;
const LARGE_CHUNK = 512 * 1024;

type ReadChunk = (start: number, end: number) => Promise<Buffer>;

async function withChunks<T>(file: string, work: (read: ReadChunk, size: number) => Promise<T>): Promise<T> {
  const fd = openSync(file, 'r');
  const read: ReadChunk = async (start, end) => {
    if (end - start > LARGE_CHUNK) await new Promise(setImmediate);
    const buffer = Buffer.allocUnsafe(end - start);
    return buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, start));
  };
  try {
    return await work(read, fstatSync(fd).size);
  } finally {
    closeSync(fd);
  }
}

export function bytesBetween(file: string, from: number, to: number): Promise<Buffer> {
  return withChunks(file, (read) => read(from, to));
}

/**
 * Visits the records between two offsets until `visit` returns true. Lines that do not parse are skipped, including one
 * that `from` cuts. Returns the offset to resume from, which is before an incomplete last line.
 */
export function visitRecords(
  file: string,
  visit: (record: unknown, end: number) => unknown,
  { from = 0, to = Infinity } = {},
): Promise<number> {
  return withChunks(file, async (read, fileSize) => {
    const end = Math.min(to, fileSize);
    let pending: Buffer[] = [];
    let resume = from;
    for (let position = from, size = FIRST_CHUNK; position < end; size = Math.min(size * 4, LARGEST_CHUNK)) {
      const chunk = await read(position, Math.min(end, position + size));
      if (chunk.length === 0) break;
      let start = 0;
      for (let stop = chunk.indexOf(NEWLINE); stop >= 0; stop = chunk.indexOf(NEWLINE, start)) {
        const record = parseLine([...pending, chunk.subarray(start, stop)]);
        pending = [];
        start = stop + 1;
        resume = position + start;
        if (record !== undefined && visit(record, resume) === true) return resume;
      }
      pending.push(chunk.subarray(start));
      position += chunk.length;
    }
    const last = parseLine(pending);
    if (last === undefined) return resume;
    visit(last, end);
    return end;
  });
}

function parseLine(parts: Buffer[]): unknown {
  const line = (parts.length > 1 ? Buffer.concat(parts) : (parts[0] ?? '')).toString().trim();
  return line.startsWith('{') ? tryParse(line) : undefined;
}

/** The first value that `pick` finds in the file's first `limit` bytes. */
export async function findInHead<T>(
  file: string,
  limit: number,
  pick: (record: unknown) => T | undefined,
): Promise<T | undefined> {
  let found: T | undefined;
  await visitRecords(file, (record) => (found = pick(record)) !== undefined, { to: limit });
  return found;
}

export function firstRecord(file: string): Promise<unknown> {
  return findInHead(file, Infinity, (record) => record);
}

/** The records between two offsets that contain one of `marks`, in order. Other records are not parsed. */
export async function recordsMarked(
  file: string,
  from: number,
  to: number,
  marks: readonly string[],
): Promise<unknown[]> {
  const chunk = await bytesBetween(file, from, to);
  const lineStarts = new Set<number>();
  for (const mark of marks) {
    for (let hit = chunk.indexOf(mark); hit >= 0; hit = chunk.indexOf(mark, hit + 1)) {
      lineStarts.add(chunk.lastIndexOf(NEWLINE, hit) + 1);
    }
  }
  return [...lineStarts]
    .sort((a, b) => a - b)
    .map((start) => parseLine([chunk.subarray(start, chunk.indexOf(NEWLINE, start))]));
}

/** The last value that `pick` finds in the file or a range of it, parsing only lines that contain `mark`. */
export function findLast<T>(
  file: string,
  mark: string,
  pick: (record: unknown) => T | undefined,
  { from = 0, to = Infinity } = {},
): Promise<T | undefined> {
  return withChunks(file, async (read, fileSize) => {
    // `stop` is always the end of a line, so each line is complete in one of the chunks.
    for (let stop = Math.min(to, fileSize), size = FIRST_CHUNK; stop > from;) {
      const start = Math.max(from, stop - size);
      const chunk = await read(start, stop);
      const first = start === from ? 0 : chunk.indexOf(NEWLINE) + 1;
      if (start > from && (first === 0 || first === chunk.length)) {
        size *= 4;
        continue;
      }
      for (let hit = chunk.lastIndexOf(mark); hit >= first;) {
        const lineStart = chunk.lastIndexOf(NEWLINE, hit) + 1;
        const lineEnd = chunk.indexOf(NEWLINE, hit);
        const found = pick(parseLine([chunk.subarray(lineStart, lineEnd < 0 ? undefined : lineEnd)]));
        if (found !== undefined) return found;
        hit = lineStart === 0 ? -1 : chunk.lastIndexOf(mark, lineStart - 1);
      }
      stop = start + first;
      size = Math.min(size * 4, LARGEST_CHUNK);
    }
    return undefined;
  });
}
