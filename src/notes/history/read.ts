// Reads when each line of a file was written: from git, or from Baton's record if git does not hold the file.
// The result is cached, so only the first look reads more than the new commits.
import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { BUILD, readCacheFile, writeCacheFile } from '../../base/cache-file';
import { encodingOf } from '../../base/encoding';
import { realName } from '../../base/paths';
import { linesOf } from '../../base/text';
import { readStateText, type Place } from '../../base/text-file';
import { cancellingGit, gitSignal } from '../../git/cancel';
import { blobAt, listVersions, withBlobs, type StoredVersion } from '../../git/file-versions';
import { fromProject, shortHash, type Repository } from '../../git/repository';
import { GitError } from '../../git/run';
import { storeAlone, storeOf } from '../../git/store';
import { recordRef } from '../../git/version-record';
import { NO_LINES, type DeletedLine, type Revision } from './blame';
import { lineKey } from './match-lines';
import { deletedLines, replay, type History, type Replayed, type Source } from './replay';

export type HistoryPlace = Place & { repo?: Repository | undefined };

/** `recent` is for hooks and the sidebar. It reads no more than it can in a moment, unless all of it is cached. */
export type Depth = 'recent' | 'whole';

export interface FileHistory extends History {
  /** When the file was last saved, which is the time of its uncommitted lines. */
  saved: string;
}

const RECENT = { versions: 300, bytes: 12 * 1024 * 1024, leastVersions: 3, milliseconds: 3000 };
const CHEAP = { revisions: 10, lines: 2000 };
const NO_HISTORY: Replayed = { ...NO_LINES, revisions: [], isWhole: true, tip: '', deleted: undefined };

/** Undefined outside a repository. */
export async function readHistory(place: HistoryPlace, file: string, depth: Depth): Promise<FileHistory | undefined> {
  if (!place.repo) return undefined;
  const [{ lines, origins, revisions, isWhole }, saved] = await Promise.all([
    depth === 'recent' ? inTime(() => replayed(place, file, depth)) : replayed(place, file, depth),
    savedAt(place, file),
  ]);
  return { lines, origins, revisions, isWhole, saved };
}

/** The lines that the file once had, with the revision that wrote each. Later copies of a line are left out. */
export async function readDeletedLines(place: HistoryPlace, file: string): Promise<DeletedLine[]> {
  const [history, now, time] = await Promise.all([
    replayed(place, file, 'deleted'),
    readStateText(place, file),
    savedAt(place, file),
  ]);
  const lines = linesOf(now?.text ?? '');
  return [...(history.deleted ?? []), ...deletedLines(history, { lines }, history.revisions, { commit: null, time })];
}

async function savedAt({ root }: Place, file: string): Promise<string> {
  return ((await stat(path.resolve(root, file)).catch(() => undefined))?.mtime ?? new Date()).toISOString();
}

/** In a huge repository, git can take long to find even a few versions. */
async function inTime(read: () => Promise<Replayed>): Promise<Replayed> {
  const [outer, timeout] = [gitSignal(), AbortSignal.timeout(RECENT.milliseconds)];
  try {
    return await cancellingGit(outer ? AbortSignal.any([outer, timeout]) : timeout, read);
  } catch (error) {
    if (error !== timeout.reason) throw error;
    return { ...NO_HISTORY, isWhole: false };
  }
}

async function replayed(place: HistoryPlace, file: string, depth: Depth | 'deleted'): Promise<Replayed> {
  const { repo } = place;
  if (!repo) return NO_HISTORY;
  const cache = path.join(repo.privateDir, `${depth === 'deleted' ? depth : 'history'}-${shortHash(file)}.cache`);
  const [found, stored] = await Promise.all([findSource(place, repo, file), readCacheFile(cache)]);
  const kept = stored as Cached | undefined;
  if (!found) return NO_HISTORY;
  const { source, blob } = found;
  const setting = JSON.stringify([BUILD, source.ref, source.encoding]);
  const usable = kept?.setting === setting && (kept.isWhole || depth === 'recent') ? kept : undefined;
  if (usable?.blob === blob) return usable;
  try {
    const history = (usable && (await continued(source, usable, depth))) ?? (await fromTheStart(source, depth));
    const value = { ...history, deleted: history.deleted && stillDeleted(history), setting, blob };
    // A glance at a small project leaves nothing behind.
    const isCostly = history.revisions.length > CHEAP.revisions || history.lines.length > CHEAP.lines;
    if (isCostly || existsSync(path.dirname(repo.privateDir))) await writeCacheFile(cache, JSON.stringify(value));
    return value;
  } catch (error) {
    // The notes can be read without their history, as when a partial clone lacks a part of it.
    if (error instanceof GitError) return NO_HISTORY;
    throw error;
  }
}

async function findSource(
  { root, config }: Place,
  repo: Repository,
  file: string,
): Promise<{ source: Source; blob: string } | undefined> {
  const common = { path: fromProject(repo, await realName(root, file)), encoding: encodingOf(config?.encoding, file) };
  const sources: Source[] = [
    { ...common, options: { cwd: repo.top, env: { GIT_NO_LAZY_FETCH: '1' } }, ref: 'HEAD', isRecord: false },
    ...(existsSync(storeOf(repo))
      ? [{ ...common, options: storeAlone(repo), ref: recordRef(repo, 'latest'), isRecord: true }]
      : []),
  ];
  for (const source of sources) {
    const blob = await blobAt(source.options, source.ref, source.path);
    if (blob !== undefined) return { source, blob };
  }
  return undefined;
}

/** Undefined unless all the new versions descend from the cached one, which an amend or another branch ends. */
async function continued(source: Source, kept: Replayed, depth: Depth | 'deleted'): Promise<Replayed | undefined> {
  const { versions, isCut } = await versionsIn(source, ['--ignore-missing', source.ref, `^${kept.tip}`], depth);
  const known = new Set([kept.tip, ...versions.map(({ commit }) => commit)]);
  const follows = versions.every(({ parents }) => parents.length > 0 && parents.every((id) => known.has(id)));
  return versions.length > 0 && follows && !isCut ? replay(source, versions, kept) : undefined;
}

async function fromTheStart(source: Source, depth: Depth | 'deleted'): Promise<Replayed> {
  const { versions, isCut } = await versionsIn(source, [source.ref], depth);
  return replay(source, versions, { ...NO_HISTORY, isWhole: !isCut, deleted: depth === 'deleted' ? [] : undefined });
}

async function versionsIn(
  { options, path: file }: Source,
  range: readonly string[],
  depth: Depth | 'deleted',
): Promise<{ versions: StoredVersion[]; isCut: boolean }> {
  const limit = depth === 'recent' ? RECENT.versions : Infinity;
  const all = await withBlobs(options, await listVersions(options, range, file, limit));
  let room = depth === 'recent' ? RECENT.bytes : Infinity;
  const versions = all.filter(({ size }, index) => (room -= size) >= 0 || index < RECENT.leastVersions);
  return { versions, isCut: versions.length < all.length || all.length === limit };
}

/** A line that is there again, or was deleted before, is kept only where it tells of an earlier writing. */
function stillDeleted({ deleted = [], lines, origins, revisions }: Replayed): DeletedLine[] {
  const earliest = new Map<string, number>();
  const isEarliest = (text: string, written: Revision | undefined): boolean => {
    const [key, time] = [lineKey(text), Date.parse(written?.time ?? '')];
    return time < (earliest.get(key) ?? Infinity) && Boolean(earliest.set(key, time));
  };
  lines.forEach((line, index) => isEarliest(line, revisions[origins[index] ?? 0]));
  return deleted.filter(({ text, written }) => isEarliest(text, written));
}

interface Cached extends Replayed {
  /** What it was read with. */
  setting: string;
  /** The content of its newest version. */
  blob: string;
}
