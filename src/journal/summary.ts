// The state that the journal's events add up to. It is cached, so that reading costs the same however long the journal is.
import { open, readFile, type FileHandle } from 'node:fs/promises';
import { writeAtomic } from '../base/atomic-file';
import { ifExists } from '../base/errors';
import { arrayAt, at, isRecord, numberAt, tryParse } from '../base/json';
import { readRange } from '../base/read-range';
import type { JournalEvent } from './events';
import { readLine } from './lines';
import { Shelves } from './shelves';

/** Raised whenever the same events would add up to another summary. */
const CACHE_FORMAT = 6;
const SEAL_BYTES = 64;
/** The cache is written again once this much of the journal lies beyond it. */
const UNCACHED_BYTES = 16 * 1024;

export interface Summary {
  /** How much of the journal it covers. */
  offset: number;
  lines: number;
  damagedLine: number | null;
  shelves: Shelves;
}

export async function summarize(file: string, mayCache: boolean): Promise<Summary> {
  const empty: Summary = { offset: 0, lines: 0, damagedLine: null, shelves: new Shelves() };
  const handle = await ifExists(open(file));
  if (!handle) return empty;
  try {
    const known = (await readCache(file, handle)) ?? empty;
    const fresh = await readRange(handle, known.offset, (await handle.stat()).size);
    const lines = fresh.toString().split('\n');
    lines.forEach((line, index) => {
      const event = readLine(line, known.lines + index + 1, file);
      if (typeof event === 'object') known.shelves.add(event);
      if (event === 'damaged') known.damagedLine ??= known.lines + index + 1;
    });
    // A last line without its line break may still be growing, so the next reader starts before it.
    const summary = {
      ...known,
      offset: known.offset + fresh.lastIndexOf('\n') + 1,
      lines: known.lines + lines.length - 1,
    };
    // Where git's directory is read-only, reading goes on without it.
    if (mayCache && fresh.length > UNCACHED_BYTES) await writeCache(file, handle, summary).catch(() => undefined);
    return summary;
  } finally {
    await handle.close();
  }
}

async function writeCache(file: string, journal: FileHandle, { shelves, ...position }: Summary): Promise<void> {
  const cache = {
    format: CACHE_FORMAT,
    ...position,
    seal: await sealAt(journal, position.offset),
    events: shelves.events(),
  };
  await writeAtomic(cacheOf(file), JSON.stringify(cache), 0o600);
}

async function readCache(file: string, journal: FileHandle): Promise<Summary | undefined> {
  const cache = tryParse(await readFile(cacheOf(file), 'utf8').catch(() => ''));
  const [offset, lines] = [numberAt(cache, 'offset'), numberAt(cache, 'lines')];
  if (offset === undefined || lines === undefined || at(cache, 'format') !== CACHE_FORMAT) return undefined;
  if (at(cache, 'seal') !== (await sealAt(journal, offset))) return undefined;
  const shelves = new Shelves();
  for (const event of arrayAt(cache, 'events')) if (isRecord(at(event, 'data'))) shelves.add(event as JournalEvent);
  return { offset, lines, damagedLine: numberAt(cache, 'damagedLine') ?? null, shelves };
}

function cacheOf(file: string): string {
  return file.replace(/\.jsonl$/, '.cache.json');
}

/** The file, and its bytes just before the offset: if they differ, the cache is of another journal. */
async function sealAt(journal: FileHandle, offset: number): Promise<string> {
  const bytes = await readRange(journal, Math.max(0, offset - SEAL_BYTES), offset);
  return `${(await journal.stat()).ino} ${bytes.toString('base64')}`;
}
