// The index keeps the journal's newest events in memory. It is cached, so that reading does not get slower as the
// journal grows. Older events stay in the journal, but are not loaded.
import { open, type FileHandle } from 'node:fs/promises';
import { readCacheFile, writeCacheFile } from '../base/cache-file';
import { ifExists } from '../base/errors';
import { arrayAt, at, isRecord, numberAt } from '../base/json';
import { readRange } from '../base/read-range';
import { restoreMessages, withTemplates } from '../base/stored-messages';
import type { DataLocation } from '../git/layout';
import type { EventData, EventType, JournalEvent } from './events';
import { readLine } from './lines';

interface RetentionRule<T extends EventType> {
  /** The maximum number of keys whose newest event is kept. */
  kept: number;
  /** Open events are always kept, and do not count toward `kept`. */
  isOpen?(data: EventData[T]): boolean;
  /** Also keeps replaced events: the newest for each version of a key. */
  versions?: { kept: number; of(data: EventData[T]): string };
  /** Shares the keys between worktrees: across the whole repository, or for each project folder in it. */
  shared?: 'repository' | 'folder';
  /** The event is for the user, so a run's worktree files it under the project that started the run. */
  forOwner?: true;
}

const RULES: { [T in EventType]: RetentionRule<T> } = {
  check: { kept: 30 },
  verdict: { kept: 300 },
  receipt: {
    kept: 10_000,
    versions: {
      kept: 5000,
      of: ({ fingerprint, outcome, byHand, command }) => [fingerprint, outcome, byHand, command].join(),
    },
    shared: 'folder',
  },
  restore: { kept: 1 },
  handoff: { kept: 30 },
  hook: { kept: 50 },
  start: { kept: 10 },
  setup: { kept: 10 },
  reminder: { kept: 50 },
  notice: { kept: 100 },
  request: { kept: 20 },
  relay: { kept: 100 },
  told: { kept: 20 },
  matter: { kept: 50, isOpen: ({ closed }) => closed === null, forOwner: true },
  action: { kept: 30, isOpen: ({ state }) => state !== 'done' && state !== 'not-done', shared: 'repository' },
  deliverable: { kept: 20, isOpen: ({ withdrawn }) => !withdrawn, forOwner: true },
  plan: { kept: 1, forOwner: true },
  run: { kept: 1, forOwner: true },
  wish: { kept: 1, forOwner: true },
  direction: { kept: 30, forOwner: true },
  selection: { kept: 100 },
  binding: { kept: 100 },
  hold: { kept: 100, shared: 'folder' },
  decision: { kept: 300, shared: 'folder' },
  overlap: { kept: 200 },
};

/** The worktree under which a project files events of a type. */
export function scopeOf({ worktree, owner }: DataLocation, type: EventType): string {
  return RULES[type].forOwner ? (owner ?? worktree) : worktree;
}

/** The part of a project's name in the journal that is the same in every worktree. */
export function folderOf(worktree: string): string {
  return worktree.replace(/^(?:main|linked-\w+)/, '');
}

/** Each map is by key, oldest first. An event without a key uses the empty string. */
interface Bucket {
  open: Map<string, JournalEvent>;
  closed: Map<string, JournalEvent>;
  /** By key and version. */
  replaced: Map<string, JournalEvent>;
}

function eventsIn({ open, closed, replaced }: Bucket): JournalEvent[] {
  return [...replaced.values(), ...closed.values(), ...open.values()];
}

export class JournalIndex {
  private readonly buckets = new Map<string, Bucket>();

  /** Events of unknown types are skipped. */
  add(event: JournalEvent): void {
    if (!Object.hasOwn(RULES, event.type)) return;
    const rule: RetentionRule<EventType> = RULES[event.type];
    const { open, closed, replaced } = this.bucketOf(event.worktree, event.type);
    const key = event.key ?? '';
    const previous = closed.get(key);
    if (previous && rule.versions) {
      replaced.set(`${key} ${rule.versions.of(previous.data)}`, previous);
      replaced.delete(`${key} ${rule.versions.of(event.data)}`);
      if (replaced.size > rule.versions.kept) replaced.delete(replaced.keys().next().value ?? '');
    }
    open.delete(key);
    closed.delete(key);
    (rule.isOpen?.(event.data) ? open : closed).set(key, event);
    if (closed.size > rule.kept) closed.delete(closed.keys().next().value ?? '');
  }

  get<T extends EventType>(worktree: string, type: T, key: string): JournalEvent<T> | undefined {
    const { open, closed } = this.bucketOf(worktree, type);
    return (open.get(key) ?? closed.get(key)) as JournalEvent<T> | undefined;
  }

  /** Open events, then closed events, then replaced versions, each newest first. */
  list<T extends EventType>(worktree: string, type: T): JournalEvent<T>[] {
    return eventsIn(this.bucketOf(worktree, type)).reverse() as JournalEvent<T>[];
  }

  /** All events, in an order that rebuilds the same index when they are added again. */
  events(): JournalEvent[] {
    return [...this.buckets.values()].flatMap(eventsIn);
  }

  private bucketOf(worktree: string, type: EventType): Bucket {
    const { shared } = RULES[type];
    const name = `${shared === 'repository' ? '' : shared === 'folder' ? folderOf(worktree) : worktree}/${type}`;
    const bucket = this.buckets.get(name) ?? { open: new Map(), closed: new Map(), replaced: new Map() };
    this.buckets.set(name, bucket);
    return bucket;
  }
}

/** Increase this whenever the same events would produce a different cache. */
const CACHE_FORMAT = 9;
const SIGNATURE_BYTES = 64;
/** The cache is rewritten once the journal has grown by this much. */
const UNCACHED_BYTES = 16 * 1024;

export interface JournalSummary {
  /** How many bytes of the journal are covered. */
  offset: number;
  lines: number;
  damagedLine: number | null;
  index: JournalIndex;
}

export async function summarizeJournal(file: string, mayCache: boolean): Promise<JournalSummary> {
  const empty: JournalSummary = { offset: 0, lines: 0, damagedLine: null, index: new JournalIndex() };
  const handle = await ifExists(open(file));
  if (!handle) return empty;
  try {
    const known = (await readCache(file, handle)) ?? empty;
    const fresh = await readRange(handle, known.offset, (await handle.stat()).size);
    const lines = fresh.toString().split('\n');
    lines.forEach((line, position) => {
      const event = readLine(line, known.lines + position + 1, file);
      if (typeof event === 'object') known.index.add(event);
      if (event === 'damaged') known.damagedLine ??= known.lines + position + 1;
    });
    // A last line without a line break may still be incomplete, so the next reader starts before it.
    const summary = {
      ...known,
      offset: known.offset + fresh.lastIndexOf('\n') + 1,
      lines: known.lines + lines.length - 1,
    };
    if (mayCache && fresh.length > UNCACHED_BYTES) await writeCache(file, handle, summary);
    return summary;
  } finally {
    await handle.close();
  }
}

async function writeCache(file: string, journal: FileHandle, { index, ...covered }: JournalSummary): Promise<void> {
  const signature = await signatureAt(journal, covered.offset);
  const cache = { format: CACHE_FORMAT, ...covered, signature, events: index.events() };
  await writeCacheFile(cacheOf(file), JSON.stringify(withTemplates(cache)));
}

async function readCache(file: string, journal: FileHandle): Promise<JournalSummary | undefined> {
  const cache = restoreMessages(await readCacheFile(cacheOf(file)));
  const [offset, lines] = [numberAt(cache, 'offset'), numberAt(cache, 'lines')];
  if (offset === undefined || lines === undefined || at(cache, 'format') !== CACHE_FORMAT) return undefined;
  if (at(cache, 'signature') !== (await signatureAt(journal, offset))) return undefined;
  const index = new JournalIndex();
  for (const event of arrayAt(cache, 'events')) if (isRecord(at(event, 'data'))) index.add(event as JournalEvent);
  return { offset, lines, damagedLine: numberAt(cache, 'damagedLine') ?? null, index };
}

function cacheOf(file: string): string {
  return file.replace(/\.jsonl$/, '.cache.json');
}

/** The inode and the bytes just before `offset`. If they differ, the cache belongs to another journal. */
async function signatureAt(journal: FileHandle, offset: number): Promise<string> {
  const bytes = await readRange(journal, Math.max(0, offset - SIGNATURE_BYTES), offset);
  return `${(await journal.stat()).ino} ${bytes.toString('base64')}`;
}
