// Lists transcripts, and reads their JSON Lines by byte range, so that no reader needs a whole transcript in memory.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { open, readdir, type FileHandle } from 'node:fs/promises';
import path from 'node:path';
import { ifExists } from '../base/errors';
import { stringAt, tryParse } from '../base/json';
import { readRange } from '../base/read-range';

export const STEM_LIMIT = 200;

/** The prefix of a project's folder name. Different paths can share it, so only the records identify the project. */
export function folderStem(cwd: string): string {
  return cwd
    .replace(/[^a-zA-Z0-9]/g, '-')
    .slice(0, STEM_LIMIT)
    .toLowerCase();
}

/** The transcripts in those folders of `parent` that are named after `root` or a folder below it. */
export async function transcriptsNamedAfter(parent: string, root: string): Promise<string[]> {
  // macOS may store paths in decomposed Unicode, and Claude Code normalizes them first.
  const stems = [root, root.normalize()].map(folderStem);
  const folders = ((await ifExists(readdir(parent))) ?? []).filter((name) =>
    stems.some((stem) => name.toLowerCase().startsWith(stem)),
  );
  return (await Promise.all(folders.map((name) => transcriptsIn(path.join(parent, name))))).flat();
}

export async function transcriptsIn(folder: string): Promise<string[]> {
  return ((await ifExists(readdir(folder))) ?? [])
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => path.join(folder, name));
}

const NEWLINE = 10;
const FIRST_CHUNK = 32 * 1024;
const LARGEST_CHUNK = 4 * 1024 * 1024;

export async function withFile<T>(file: string, work: (handle: FileHandle) => Promise<T>): Promise<T> {
  const handle = await open(file);
  try {
    return await work(handle);
  } finally {
    await handle.close();
  }
}

/**
 * Visits the records between two offsets until `visit` returns true. Lines that do not parse are skipped, including one
 * that `start` cuts. Returns the offset to resume from, which is before an incomplete last line.
 */
export async function visitRecords(
  handle: FileHandle,
  start: number,
  end: number,
  visit: (record: unknown, end: number) => unknown,
): Promise<number> {
  let pending: Buffer[] = [];
  let resume = start;
  for (let position = start, size = FIRST_CHUNK; position < end; size = Math.min(size * 4, LARGEST_CHUNK)) {
    const chunk = await readRange(handle, position, Math.min(end, position + size));
    if (chunk.length === 0) break;
    let from = 0;
    for (let stop = chunk.indexOf(NEWLINE); stop >= 0; stop = chunk.indexOf(NEWLINE, from)) {
      const record = parseLine([...pending, chunk.subarray(from, stop)]);
      pending = [];
      from = stop + 1;
      resume = position + from;
      if (record !== undefined && visit(record, resume) === true) return resume;
    }
    pending.push(chunk.subarray(from));
    position += chunk.length;
  }
  const last = parseLine(pending);
  if (last === undefined) return resume;
  visit(last, end);
  return end;
}

function parseLine(parts: Buffer[]): unknown {
  const line = (parts.length > 1 ? Buffer.concat(parts) : (parts[0] ?? '')).toString().trim();
  return line.startsWith('{') ? tryParse(line) : undefined;
}

export function timeOf(record: unknown): number | undefined {
  return Date.parse(stringAt(record, 'timestamp') ?? stringAt(record, 'startTime') ?? '') || undefined;
}

/** The first value that `pick` finds in the file's first `limit` bytes. */
export function findInHead<T>(
  file: string,
  limit: number,
  pick: (record: unknown) => T | undefined,
): Promise<T | undefined> {
  return withFile(file, async (handle) => {
    let found: T | undefined;
    const end = Math.min(limit, (await handle.stat()).size);
    await visitRecords(handle, 0, end, (record) => (found = pick(record)) !== undefined);
    return found;
  });
}

/** The records between two offsets that contain one of `marks`, in order. Other records are not parsed. */
export async function recordsMarked(
  handle: FileHandle,
  start: number,
  end: number,
  marks: readonly string[],
): Promise<unknown[]> {
  const chunk = await readRange(handle, start, end);
  const lineStarts = new Set<number>();
  for (const mark of marks) {
    for (let hit = chunk.indexOf(mark); hit >= 0; hit = chunk.indexOf(mark, hit + 1)) {
      lineStarts.add(chunk.lastIndexOf(NEWLINE, hit) + 1);
    }
  }
  return [...lineStarts]
    .sort((a, b) => a - b)
    .map((from) => parseLine([chunk.subarray(from, chunk.indexOf(NEWLINE, from))]));
}

/**
 * The last value that `pick` finds in the file or a range of it, parsing only lines that contain `mark`. Reads are
 * synchronous, because starting the thread pool would slow the hook. The event loop runs between reads.
 */
export async function findLast<T>(
  file: string,
  mark: string,
  pick: (record: unknown) => T | undefined,
  { from = 0, to = Infinity } = {},
): Promise<T | undefined> {
  const fd = openSync(file, 'r');
  try {
    // `stop` is always the end of a line, so each line is complete in one of the chunks.
    for (let stop = Math.min(to, fstatSync(fd).size), size = FIRST_CHUNK; stop > from;) {
      if (size > FIRST_CHUNK) await new Promise(setImmediate);
      const start = Math.max(from, stop - size);
      const buffer = Buffer.allocUnsafe(stop - start);
      const chunk = buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, start));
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
  } finally {
    closeSync(fd);
  }
}
