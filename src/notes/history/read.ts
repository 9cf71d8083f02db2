// Reads when each line of a file was written, by replaying its versions from git or, for an untracked file, from
// Baton's record. The result is cached, so later calls read only new commits.
import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { BUILD, readCacheFile, writeCacheFile } from '../../base/cache-file';
import { decodeLossy, decodeText, encodingOf, type Encoding } from '../../base/encoding';
import { linesOf } from '../../base/text';
import { readStateText, type ProjectLocation } from '../../base/text-file';
import { cancellingGit, GitError, gitSignal, type GitOptions } from '../../git/exec';
import { blobAt, listVersions, readVersions, withBlobs, type BlobVersion } from '../../git/file-versions';
import { cachedQuery } from '../../git/query-cache';
import { refStamp } from '../../git/refs';
import { realPathInRepo, shortHash, type Repository } from '../../git/repository';
import { inStoreOnly, storeOf } from '../../git/store';
import { recordRef, recordStamp } from '../../git/version-record';
import {
  blameNext,
  deletedIndexes,
  lineKey,
  NO_LINES,
  wroteWords,
  type Blame,
  type DeletedLine,
  type Revision,
} from './blame';

export type HistoryPlace = ProjectLocation & { repo?: Repository | undefined };

/** `recent`, for hooks and the sidebar, limits how much is read unless the full history is already cached. */
export type Depth = 'recent' | 'whole';

export interface FileHistory extends CommittedHistory {
  /** When the file was last saved, which is the time of its uncommitted lines. */
  saved: string;
}

const RECENT = { versions: 300, bytes: 12 * 1024 * 1024, minVersions: 3, milliseconds: 3000 };
const CHEAP = { revisions: 10, lines: 2000 };
const NO_HISTORY: ReplayedHistory = { ...NO_LINES, revisions: [], isWhole: true, tip: '', deleted: undefined };

/** Undefined outside a repository. */
export async function readHistory(place: HistoryPlace, file: string, depth: Depth): Promise<FileHistory | undefined> {
  if (!place.repo) return undefined;
  const [{ lines, origins, revisions, isWhole }, saved] = await Promise.all([
    depth === 'recent' ? withTimeout(() => loadHistory(place, file, depth)) : loadHistory(place, file, depth),
    savedAt(place, file),
  ]);
  return { lines, origins, revisions, isWhole, saved };
}

/** The lines deleted from the file, with the revision that wrote each. Later copies of a line are omitted. */
export async function readDeletedLines(place: HistoryPlace, file: string): Promise<DeletedLine[]> {
  const [history, now, time] = await Promise.all([
    loadHistory(place, file, 'deleted'),
    readStateText(place, file),
    savedAt(place, file),
  ]);
  const lines = linesOf(now?.text ?? '');
  return [...(history.deleted ?? []), ...deletedLines(history, { lines }, history.revisions, { commit: null, time })];
}

async function savedAt({ root }: ProjectLocation, file: string): Promise<string> {
  return ((await stat(path.resolve(root, file)).catch(() => undefined))?.mtime ?? new Date()).toISOString();
}

/** In a huge repository, git can take long to find even a few versions. */
async function withTimeout(read: () => Promise<ReplayedHistory>): Promise<ReplayedHistory> {
  const [outer, timeout] = [gitSignal(), AbortSignal.timeout(RECENT.milliseconds)];
  try {
    return await cancellingGit(outer ? AbortSignal.any([outer, timeout]) : timeout, read);
  } catch (error) {
    if (error !== timeout.reason) throw error;
    return { ...NO_HISTORY, isWhole: false };
  }
}

async function loadHistory(place: HistoryPlace, file: string, depth: Depth | 'deleted'): Promise<ReplayedHistory> {
  const { repo } = place;
  if (!repo) return NO_HISTORY;
  const name = await realPathInRepo(repo, place.root, file);
  const target = { path: name, encoding: encodingOf(place.config?.encoding, file) };
  const version = [name, target.encoding, refStamp(repo, 'HEAD'), recordStamp(repo, 'latest')].join();
  return cachedQuery(repo, `history ${depth} ${file}`, version, () => loadFromGit(repo, file, target, depth));
}

type Target = Pick<VersionSource, 'path' | 'encoding'>;

async function loadFromGit(
  repo: Repository,
  file: string,
  target: Target,
  depth: Depth | 'deleted',
): Promise<ReplayedHistory> {
  const cache = path.join(repo.privateDir, `${depth === 'deleted' ? depth : 'history'}-${shortHash(file)}.cache`);
  const [found, stored] = await Promise.all([findSource(repo, target), readCacheFile(cache)]);
  const kept = stored as Cached | undefined;
  if (!found) return NO_HISTORY;
  const { source, blob } = found;
  const setting = JSON.stringify([BUILD, source.ref, source.encoding]);
  const usable = kept?.setting === setting && (kept.isWhole || depth === 'recent') ? kept : undefined;
  if (usable?.blob === blob) return usable;
  try {
    const history = (usable && (await extendHistory(source, usable, depth))) ?? (await replayFromStart(source, depth));
    const value = { ...history, deleted: history.deleted && stillDeleted(history), setting, blob };
    // Do not create Baton's folder just to cache a short history.
    const isCostly = history.revisions.length > CHEAP.revisions || history.lines.length > CHEAP.lines;
    if (isCostly || existsSync(path.dirname(repo.privateDir))) await writeCacheFile(cache, JSON.stringify(value));
    return value;
  } catch (error) {
    // The notes are still usable without history, for example in a partial clone that lacks old versions.
    if (error instanceof GitError) return NO_HISTORY;
    throw error;
  }
}

async function findSource(
  repo: Repository,
  target: Target,
): Promise<{ source: VersionSource; blob: string } | undefined> {
  const sources: VersionSource[] = [
    { ...target, options: { cwd: repo.top, env: { GIT_NO_LAZY_FETCH: '1' } }, ref: 'HEAD', isRecord: false },
    ...(existsSync(storeOf(repo))
      ? [{ ...target, options: inStoreOnly(repo), ref: recordRef(repo, 'latest'), isRecord: true }]
      : []),
  ];
  for (const source of sources) {
    const blob = await blobAt(source.options, source.ref, source.path);
    if (blob !== undefined) return { source, blob };
  }
  return undefined;
}

/** Extends the cached history. Undefined if a new version does not descend from it, as after an amend. */
async function extendHistory(
  source: VersionSource,
  kept: ReplayedHistory,
  depth: Depth | 'deleted',
): Promise<ReplayedHistory | undefined> {
  const { versions, isCut } = await versionsIn(source, ['--ignore-missing', source.ref, `^${kept.tip}`], depth);
  const known = new Set([kept.tip, ...versions.map(({ commit }) => commit)]);
  const follows = versions.every(({ parents }) => parents.length > 0 && parents.every((id) => known.has(id)));
  return versions.length > 0 && follows && !isCut ? replayVersions(source, versions, kept) : undefined;
}

async function replayFromStart(source: VersionSource, depth: Depth | 'deleted'): Promise<ReplayedHistory> {
  const { versions, isCut } = await versionsIn(source, [source.ref], depth);
  return replayVersions(source, versions, {
    ...NO_HISTORY,
    isWhole: !isCut,
    deleted: depth === 'deleted' ? [] : undefined,
  });
}

async function versionsIn(
  { options, path: file }: VersionSource,
  range: readonly string[],
  depth: Depth | 'deleted',
): Promise<{ versions: BlobVersion[]; isCut: boolean }> {
  const limit = depth === 'recent' ? RECENT.versions : Infinity;
  const all = await withBlobs(options, await listVersions(options, range, file, limit));
  let room = depth === 'recent' ? RECENT.bytes : Infinity;
  const versions = all.filter(({ size }, index) => (room -= size) >= 0 || index < RECENT.minVersions);
  return { versions, isCut: versions.length < all.length || all.length === limit };
}

/** Omits a deleted line that is back, or was deleted before, unless this copy was written earlier. */
function stillDeleted({ deleted = [], lines, origins, revisions }: ReplayedHistory): DeletedLine[] {
  const earliest = new Map<string, number>();
  const isEarliest = (text: string, written: Revision | undefined): boolean => {
    const [key, time] = [lineKey(text), Date.parse(written?.time ?? '')];
    return time < (earliest.get(key) ?? Infinity) && Boolean(earliest.set(key, time));
  };
  lines.forEach((line, index) => isEarliest(line, revisions[origins[index] ?? 0]));
  return deleted.filter(({ text, written }) => isEarliest(text, written));
}

interface Cached extends ReplayedHistory {
  /** The build, ref and encoding that the history was read with. */
  setting: string;
  /** The blob id of the newest version. */
  blob: string;
}

/** The newest committed version of a file, and the revisions that led to it. */
export interface CommittedHistory extends Blame {
  /** Oldest first. */
  revisions: Revision[];
  /** If false, the first revision also represents all earlier ones. */
  isWhole: boolean;
}

export interface ReplayedHistory extends CommittedHistory {
  /** The commit of the newest version. */
  tip: string;
  /** Undefined unless deleted lines were requested. */
  deleted: DeletedLine[] | undefined;
}

export interface VersionSource {
  options: GitOptions;
  ref: string;
  path: string;
  /** The commits are in Baton's record, so their ids mean nothing in the project. */
  isRecord: boolean;
  encoding: Encoding;
}

/** `versions` are newest first. `start` is used for any parent that is not among them. */
async function replayVersions(
  source: VersionSource,
  versions: readonly BlobVersion[],
  start: ReplayedHistory,
): Promise<ReplayedHistory> {
  const ordered = oldestFirst(versions);
  const lastUse = new Map(ordered.flatMap((version) => version.parents.map((id) => [id, version] as const)));
  const blames = new Map<string, Blame & { latest: number }>();
  const base = { ...start, latest: start.revisions.length - 1 };
  const [revisions, deleted] = [[...start.revisions], start.deleted && [...start.deleted]];
  let blame: Blame = start;
  for await (const [version, bytes] of readVersions(source.options, ordered)) {
    const revision = { commit: source.isRecord ? null : version.commit, time: version.time };
    const parents = version.parents.map((id) => blames.get(id) ?? base);
    blame = blameNext(parents, await readableLines(bytes, source.encoding), revisions.length);
    // Skip merges: a line that a merge lacks was deleted on one of its branches, and is already listed.
    if (deleted && parents[0] && parents.length === 1) {
      for (const line of deletedLines(parents[0], blame, revisions, revision)) deleted.push(line);
    }
    let latest = Math.max(-1, ...parents.map((parent) => parent.latest));
    if (wroteWords(blame, revisions.length)) {
      latest =
        revisions.push(latest >= 0 && latest < revisions.length - 1 ? { ...revision, follows: latest } : revision) - 1;
    }
    blames.set(version.commit, { ...blame, latest });
    for (const id of version.parents) if (lastUse.get(id) === version) blames.delete(id);
  }
  return { ...start, ...blame, revisions, deleted, tip: versions[0]?.commit ?? start.tip };
}

/** The file's encoding may have changed since. Undecodable lines are blanked, so the others keep their age. */
async function readableLines(bytes: Buffer, encoding: Encoding): Promise<string[]> {
  const text = await decodeLossy(bytes, encoding);
  const isValid = !text.includes('\ufffd') || (await decodeText(bytes, encoding)) !== undefined;
  return isValid ? linesOf(text) : linesOf(text).map((line) => (line.includes('\ufffd') ? '' : line));
}

function deletedLines(
  before: Blame,
  after: Pick<Blame, 'lines'>,
  revisions: readonly Revision[],
  deleted: Revision,
): DeletedLine[] {
  return deletedIndexes(before, after.lines).map((at) => ({
    text: before.lines[at] ?? '',
    written: revisions[before.origins[at] ?? 0] ?? deleted,
    deleted,
  }));
}

/** Parents before children, and otherwise by time. */
function oldestFirst(versions: readonly BlobVersion[]): BlobVersion[] {
  const byId = new Map(versions.map((version) => [version.commit, version]));
  const times = new Map<BlobVersion, number>();
  const pending = versions.slice(0, 1);
  for (let version = pending.at(-1); version; version = pending.at(-1)) {
    const parents = version.parents.flatMap((id) => byId.get(id) ?? []);
    const unseen = parents.find((parent) => !times.has(parent));
    if (unseen) pending.push(unseen);
    else {
      times.set(version, Math.max(Date.parse(version.time), ...parents.map((parent) => times.get(parent) ?? 0)));
      pending.pop();
    }
  }
  return [...times].sort(([, a], [, b]) => a - b).map(([version]) => version);
}
