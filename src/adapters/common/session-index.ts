// Finds a project's sessions in a store that holds those of all projects together. Only a session's own file names its
// folder, so the answers are cached, and only files that are newer than the cache are opened.
import path from 'node:path';
import { BUILD, writeCacheFileSync } from '../../base/cache-file';
import { checksum } from '../../base/checksum';
import { stringAt } from '../../base/json';
import { isInside, resolveLinks, sessionCacheFolder } from '../../base/paths';
import { jsonOf, namesIn, statOf, TICK_MS } from './files';

/** Opening fewer sessions than this takes about as long as using a cache file. */
const WORTH_CACHING = 20;
/** A session that has not named its folder for this long never will. */
const HEADER_MS = 60_000;
const OPENED_AT_ONCE = 200;

export interface SharedStore {
  /** Identifies the store. */
  home: string;
  /** The folders that have an entry for each session. */
  folders: readonly string[];
  /** The transcript of an entry, which is that file or a folder that contains it. Undefined for any other entry. */
  transcriptOf(entry: string): string | undefined;
  /** Undefined if the session has not named its folder yet. */
  cwdOf(transcript: string): Promise<string | undefined>;
}

interface FolderIndex {
  /** When the folder last changed, and when it was listed. */
  changed: number;
  listed: number;
  /** The entries of the project, and those that have not named their folder yet. */
  ours: string[];
  undecided: string[];
}

type Index = Partial<Record<string, FolderIndex>>;

/** By cache file. The editor lists sessions twice a second. */
const inMemory = new Map<string, { index: Index; isStored: boolean }>();

/** The transcripts whose folder is `root` or below it. */
export async function sessionsBelow(root: string, store: SharedStore): Promise<string[]> {
  const isEverywhere = path.dirname(root) === root;
  if (isEverywhere || store.folders.length === 0) {
    return store.folders.flatMap((one) => transcripts(store, one, namesIn(one)));
  }
  const file = path.join(sessionCacheFolder(), `index-${checksum(`${store.home}\n${root}`)}.json`);
  const known = inMemory.get(file) ?? readIndex(file, root);
  inMemory.set(file, known);

  const search = new Search(root, store);
  const found: string[] = [];
  for (const folder of store.folders) {
    const listing = await search.update(folder, known.index[folder]);
    known.index[folder] = listing;
    found.push(...transcripts(store, folder, listing.ours));
  }
  if (search.opened >= WORTH_CACHING || (known.isStored && search.hasNews)) {
    known.isStored = true;
    writeCacheFileSync(file, JSON.stringify({ build: BUILD, root, index: known.index }));
  }
  return found;
}

function readIndex(file: string, root: string): { index: Index; isStored: boolean } {
  const stored = jsonOf(file);
  const isStored = stringAt(stored, 'build') === BUILD && stringAt(stored, 'root') === root;
  return { index: isStored ? (stored as { index: Index }).index : {}, isStored };
}

function transcripts(store: SharedStore, folder: string, names: readonly string[]): string[] {
  return names.flatMap((name) => store.transcriptOf(path.join(folder, name)) ?? []);
}

class Search {
  opened = 0;
  hasNews = false;
  private readonly isOurs = new Map<string, boolean>();

  constructor(
    private readonly root: string,
    private readonly store: SharedStore,
  ) {}

  async update(folder: string, old: FolderIndex | undefined): Promise<FolderIndex> {
    const changed = statOf(folder)?.ctimeMs ?? 0;
    const isSettled = old?.changed === changed && changed < old.listed - TICK_MS;
    if (isSettled && old.undecided.length === 0) return old;

    const index: FolderIndex = isSettled
      ? { ...old, ours: [...old.ours], undecided: [] }
      : { changed, listed: Date.now(), ours: [], undecided: [] };
    const [wasOurs, wasUndecided] = [new Set(old?.ours), new Set(old?.undecided)];
    for (const name of isSettled ? old.undecided : namesIn(folder)) {
      const entry = path.join(folder, name);
      const isNew = (): boolean => !old || (statOf(entry)?.ctimeMs ?? 0) >= old.changed - TICK_MS;
      const verdict = wasOurs.has(name) ? 'ours' : (wasUndecided.has(name) || isNew()) && (await this.examine(entry));
      if (verdict) index[verdict].push(name);
    }
    this.hasNews ||= !isSettled || index.undecided.length !== old.undecided.length;
    return index;
  }

  private async examine(entry: string): Promise<'ours' | 'undecided' | false> {
    const transcript = this.store.transcriptOf(entry);
    if (transcript === undefined) return false;
    if (++this.opened % OPENED_AT_ONCE === 0) await new Promise(setImmediate);
    const cwd = await this.store.cwdOf(transcript).catch(() => undefined);
    if (cwd === undefined) return Date.now() - (statOf(entry)?.mtimeMs ?? 0) < HEADER_MS && 'undecided';
    const isOurs = this.isOurs.get(cwd) ?? isInside(this.root, await resolveLinks(cwd).catch(() => cwd));
    this.isOurs.set(cwd, isOurs);
    return isOurs && 'ours';
  }
}
