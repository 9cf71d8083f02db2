// Finds the baseline at HEAD. The result for each commit is cached, so only new commits are read.
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../../base/atomic-file';
import { CONFIG_FILE } from '../../base/config-defaults';
import { isRecord, tryParse } from '../../base/json';
import { msg } from '../../base/message';
import { stampSync } from '../../base/stamp';
import { headLogFiles } from '../../git/history';
import type { Project } from '../../git/project';
import { fromProject, realPathInRepo, type Repository } from '../../git/repository';
import { usualNames } from '../../notes/file-names';
import {
  changedFiles,
  commitsBetween,
  filesAt,
  formerNames,
  readRefHistory,
  type ListCommit,
  type RefHistory,
} from './list-commits';
import { listDecoder, listEncoding } from './list-decoder';
import type { GuardRecord } from './record';
import {
  emptyFacts,
  parseGuardTrailer,
  replayCommits,
  startAt,
  type CommitState,
  type Replay,
  type ReplayFacts,
} from './replay';
import { ListTexts, MissingTextError } from './version';

/** A commit from which to guard, instead of the point at which Baton was set up. */
export interface BaselineStart {
  commit: string;
  /**
   * What counts besides that commit's list. `commits`: the entries that later commits add. `trailers`: also the changes
   * that their trailers accept, but nothing that only this machine knows.
   */
  then: 'nothing' | 'commits' | 'trailers';
}

export const SHALLOW_WARNING = msg`This clone is shallow, so the guard cannot check older commits. Run \`git fetch --unshallow\` to get them.`;

const CACHE_FORMAT = 1;
/** A branch that starts before the cached commits causes the history to be read again. */
const KEPT_COMMITS = 500;
/** In a project without Baton's data, a shorter history is not cached, so that reading it writes no files. */
const COMMITS_WORTH_A_CACHE = 100;

interface Cache {
  /** What else the states depend on. */
  basis: string;
  /** Changes whenever HEAD moves, even if it comes back. */
  stamp: string;
  names: string[];
  /** All commits reachable from these have been read. */
  tips: string[];
  /** Maps a commit id to an index in `states`. */
  commits: Record<string, number>;
  states: CommitState[];
  memory: ReplayFacts;
}

export function guardTrailer({ prefix }: Repository, verdict: 'Accepted' | 'Violated', file: string): string {
  return `Baton-${verdict}: ${file}${prefix && ` in ${prefix}`}`;
}

function cacheFile({ privateDir }: Repository): string {
  return path.join(privateDir, 'baseline.cache.json');
}

/** Stores the baselines that are not in any commit. */
function textsFolder({ privateDir }: Repository): string {
  return path.join(privateDir, 'baselines.cache');
}

export type ReplayAtCommit = Replay & { state: CommitState };

/** `file` is the list in use, if there is one. */
export async function replayHistory(
  project: Project,
  repo: Repository,
  head: string,
  file: string | undefined,
  record: GuardRecord,
): Promise<ReplayAtCommit> {
  const name = file && (await realPathInRepo(repo, project.root, file));
  const folder = textsFolder(repo);
  const basis = `${CACHE_FORMAT} ${listEncoding(project, file)} ${stampSync([path.join(repo.commonDir, 'shallow')])}`;
  const merging = ['MERGE_HEAD', 'SQUASH_MSG'].map((file) => path.join(repo.gitDir, file));
  const stamp = stampSync([...headLogFiles(repo.gitDir), ...merging]);
  const stored = tryParse(await readFile(cacheFile(repo), 'utf8').catch(() => ''));
  const last = isRecord(stored) && stored.basis === basis ? (stored as unknown as Cache) : undefined;

  const attempt = async (cache: Cache | undefined): Promise<ReplayAtCommit> => {
    const texts = new ListTexts(repo, listDecoder(project, repo, file), (text) =>
      readFile(path.join(folder, text), 'utf8').catch(() => undefined),
    );
    const states = new Map(
      Object.entries(cache?.commits ?? {}).flatMap(([id, index]) => {
        const state = cache?.states[index];
        return state ? [[id, state] as const] : [];
      }),
    );
    const names = cache?.names ?? (await namesFor(repo, name, last?.names));
    const facts = cache?.memory ?? emptyFacts();
    const replay = { names, configs: configsFor(repo, names), texts, states, facts, record };
    if (cache?.stamp !== stamp || !states.has(head)) {
      const tips = await catchUp(repo, replay, head, cache?.tips);
      if (existsSync(project.dataDir) || states.size >= COMMITS_WORTH_A_CACHE) {
        await saveCache(repo, { basis, stamp, tips }, replay).catch(() => undefined);
      }
    }
    return withState(replay, head);
  };
  try {
    return await attempt(name === undefined || last?.names[0] === name ? last : undefined);
  } catch (error) {
    if (error instanceof MissingTextError) return attempt(undefined);
    throw error;
  }
}

/** Like `replayHistory`, but from a given commit and without the cache. */
export async function replaySince(
  project: Project,
  repo: Repository,
  head: string,
  file: string | undefined,
  record: GuardRecord,
  { commit, then }: BaselineStart,
): Promise<ReplayAtCommit> {
  const name = file && (await realPathInRepo(repo, project.root, file));
  const replay: Replay = {
    names: await namesFor(repo, name),
    configs: [],
    texts: new ListTexts(repo, listDecoder(project, repo, file), () => Promise.resolve(undefined)),
    states: new Map(),
    facts: emptyFacts(),
    record: { ...record, arrival: undefined },
    ignoresTrailers: then !== 'trailers',
  };
  replay.states.set(commit, await startAt(replay, await filesAt(repo, commit, replay.names), 'strict'));
  const commits = then === 'nothing' ? [] : await commitsBetween(repo, [head], [commit]);
  if (commits.length === 0) return withState(replay, commit);
  await readAndReplay(repo, replay, commits, { visited: [], others: [], replaced: new Map() });
  return withState(replay, head);
}

async function withState(replay: Replay, commit: string): Promise<ReplayAtCommit> {
  const state = replay.states.get(commit);
  if (!state) throw new MissingTextError();
  await replay.texts.text(state.baseline);
  return { ...replay, state };
}

async function namesFor(repo: Repository, name: string | undefined, known: string[] = []): Promise<string[]> {
  const usual = usualNames('features').map((other) => fromProject(repo, other));
  const own = name === undefined ? [] : [name, ...(await formerNames(repo, name))];
  return [...new Set([...own, ...known, ...usual])];
}

/** If the project was moved, its config was in the folder that its list came from. */
function configsFor(repo: Repository, names: readonly string[]): string[] {
  const folders = names.filter((name) => !name.startsWith(repo.prefix)).map((name) => path.posix.dirname(name));
  return [repo.prefix, ...folders].map((folder) => path.posix.join(folder, CONFIG_FILE));
}

/** Reads the commits that are new since `tips`, and returns the tips as they are now. */
async function catchUp(repo: Repository, replay: Replay, head: string, tips: string[] | undefined): Promise<string[]> {
  const { states } = replay;
  const refs = await readRefHistory(repo, (id) => states.has(id));
  const replacedIds = [...refs.replaced.values()].map(({ id }) => id);
  const wanted = [...new Set([...refs.others, ...refs.visited, ...replacedIds, head])];
  const unread = wanted.filter((id) => !states.has(id));
  if (unread.length === 0) return wanted;
  const commits = await commitsBetween(repo, unread, tips ?? []);
  if (!tips) {
    // Only the trailers can name a deleted list that had an unusual name.
    const marked = commits
      .flatMap(({ message }) => parseGuardTrailer(message) ?? [])
      .filter(({ folder }) => folder === repo.prefix);
    replay.names = [
      ...new Set([...replay.names, ...marked.map(({ name }) => name).filter((name) => !name.startsWith('..'))]),
    ];
  }
  const listed = new Set(commits.map(({ id }) => id));
  const needed = [head, ...commits.flatMap(({ id, parents }) => (states.has(id) ? [] : parents))];
  const isComplete = !tips || needed.every((id) => listed.has(id) || states.has(id));
  if (isComplete) await readAndReplay(repo, replay, commits, refs);
  else {
    // Cached states are kept, because the reflog entries that they depend on may have expired.
    const again = { ...replay, states: new Map<string, CommitState>(), facts: emptyFacts() };
    await readAndReplay(repo, again, await commitsBetween(repo, wanted, []), refs, states);
    for (const [id, state] of again.states) if (!states.has(id)) states.set(id, state);
    for (const part of ['waivers', 'past', 'commands', 'weakened', 'damaged'] as const) {
      Object.assign(replay.facts[part], { ...again.facts[part], ...replay.facts[part] });
    }
  }
  return wanted;
}

async function readAndReplay(
  repo: Repository,
  replay: Replay,
  commits: readonly ListCommit[],
  refs: RefHistory,
  known?: ReadonlyMap<string, CommitState>,
): Promise<void> {
  const watched = [...replay.names, ...replay.configs];
  const listed = new Set(commits.map(({ id }) => id));
  for (const id of new Set(commits.flatMap(({ parents }) => parents))) {
    if (listed.has(id) || replay.states.has(id)) continue;
    const files = await filesAt(repo, id, watched);
    const isSetUp = replay.configs.some((name) => files[name]);
    replay.states.set(id, await startAt(replay, files, isSetUp ? 'guarded' : 'unguarded'));
  }
  for (const [id, state] of known ?? []) replay.states.set(id, state);
  const changes = await changedFiles(repo, commits, watched);
  const earlier = commits.flatMap(({ parents }) => parents.map((id) => replay.states.get(id)?.blob ?? ''));
  const blobs = [...changes.values()].flatMap((files) => replay.names.map((name) => files[name] ?? ''));
  replay.texts.expect([...earlier, ...blobs].filter(Boolean));
  await replayCommits(replay, commits, changes, refs);
}

async function saveCache(
  repo: Repository,
  about: Pick<Cache, 'basis' | 'stamp' | 'tips'>,
  replay: Replay,
): Promise<void> {
  const { names, facts, texts } = replay;
  const folder = textsFolder(repo);
  const tips = new Set(about.tips);
  const kept = [...replay.states].filter(([id], index, all) => tips.has(id) || index >= all.length - KEPT_COMMITS);
  const states = [...new Set(kept.map(([, state]) => state))];
  const commits = Object.fromEntries(kept.map(([id, state]) => [id, states.indexOf(state)]));
  const damaged = Object.fromEntries(Object.entries(facts.damaged).filter(([, id]) => id in commits));
  const used = new Set(states.map(({ baseline }) => baseline));
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const [name, text] of texts.uncommitted) {
    if (used.has(name)) await writeAtomic(path.join(folder, name), text, 0o600);
  }
  const cache: Cache = { ...about, names, commits, states, memory: { ...facts, damaged } };
  await writeAtomic(cacheFile(repo), JSON.stringify(cache), 0o600);
  // Another process may have just written a text that it needs, so unused texts are deleted only when there are many.
  const unused = (await readdir(folder)).filter((name) => !used.has(name));
  if (unused.length > KEPT_COMMITS / 10) for (const name of unused) await rm(path.join(folder, name), { force: true });
}
