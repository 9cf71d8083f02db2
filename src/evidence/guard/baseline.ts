// Finds the baseline at HEAD. What the commits have shown is cached, so only new ones are ever read again.
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../../base/atomic-file';
import { CONFIG_FILE } from '../../base/config';
import { encodingOf, type Encoding } from '../../base/encoding';
import { isRecord, tryParse } from '../../base/json';
import { realName } from '../../base/paths';
import { stampNow } from '../../base/stamp';
import type { Project } from '../../git/project';
import { headLogFiles } from '../../git/reflog';
import { fromProject, type Repository } from '../../git/repository';
import { usualNames } from '../../notes/candidates';
import {
  changedFiles,
  commitsBetween,
  filesAt,
  formerNames,
  readMovements,
  type ListCommit,
  type Movements,
} from './list-commits';
import { ListTexts, MissingText } from './list-texts';
import type { GuardRecord } from './record';
import { emptyMemory, markIn, replayCommits, startAt, type Memory, type Replay, type State } from './replay';

/** A commit that takes the place of the guard's own beginning. */
export interface Baseline {
  commit: string;
  /**
   * `nothing`: only its list counts. `commits`: so does what later commits add. `trailers`: and what they say that a
   * person has accepted, but nothing that only this machine knows.
   */
  then: 'nothing' | 'commits' | 'trailers';
}

export const SHALLOW =
  'This clone is shallow, so damage in the commits that it lacks is not seen. `git fetch --unshallow` gets them.';

const CACHE_FORMAT = 1;
/** A branch from an older commit than these has the history read again. */
const KEPT_COMMITS = 500;
/** Where Baton stores nothing else, a shorter history is read again, so that looking leaves no trace. */
const COMMITS_WORTH_A_CACHE = 100;

interface Cache {
  /** What else the states depend on. */
  basis: string;
  /** Changes whenever HEAD moves, even if it comes back. */
  stamp: string;
  names: string[];
  /** All commits that these reach have been read. */
  tips: string[];
  /** Each with the index of its state. */
  commits: Record<string, number>;
  states: State[];
  memory: Memory;
}

export function guardTrailer({ prefix }: Repository, mark: 'Accepted' | 'Violated', file: string): string {
  return `Baton-${mark}: ${file}${prefix && ` in ${prefix}`}`;
}

function cacheFile({ privateDir }: Repository): string {
  return path.join(privateDir, 'baseline.cache.json');
}

/** For the baselines that no commit holds. */
function textsFolder({ privateDir }: Repository): string {
  return path.join(privateDir, 'baselines.cache');
}

export type Replayed = Replay & { state: State };

/** The list's name from the top of the work tree, and its encoding. One that is gone goes by the usual names. */
async function describeList(
  { root, config }: Project,
  repo: Repository,
  file: string | undefined,
): Promise<{ name?: string; encoding: Encoding }> {
  if (file === undefined) return { encoding: encodingOf(config.encoding, ...usualNames('features')) };
  return { name: fromProject(repo, await realName(root, file)), encoding: encodingOf(config.encoding, file) };
}

/** `file` is the list in use, if there is one. */
export async function replayHistory(
  project: Project,
  repo: Repository,
  head: string,
  file: string | undefined,
  record: GuardRecord,
): Promise<Replayed> {
  const { name, encoding } = await describeList(project, repo, file);
  const folder = textsFolder(repo);
  const basis = `${CACHE_FORMAT} ${encoding} ${stampNow([path.join(repo.commonDir, 'shallow')])}`;
  const merging = ['MERGE_HEAD', 'SQUASH_MSG'].map((file) => path.join(repo.gitDir, file));
  const stamp = stampNow([...headLogFiles(repo.gitDir), ...merging]);
  const stored = tryParse(await readFile(cacheFile(repo), 'utf8').catch(() => ''));
  const last = isRecord(stored) && stored.basis === basis ? (stored as unknown as Cache) : undefined;

  const attempt = async (cache: Cache | undefined): Promise<Replayed> => {
    const texts = new ListTexts(repo, encoding, (text) =>
      readFile(path.join(folder, text), 'utf8').catch(() => undefined),
    );
    const states = new Map(
      Object.entries(cache?.commits ?? {}).flatMap(([id, index]) => {
        const state = cache?.states[index];
        return state ? [[id, state] as const] : [];
      }),
    );
    const names = cache?.names ?? (await namesFor(repo, name, last?.names));
    const replay = {
      names,
      configs: configsFor(repo, names),
      texts,
      states,
      memory: cache?.memory ?? emptyMemory(),
      record,
    };
    if (cache?.stamp !== stamp || !states.has(head)) {
      const tips = await catchUp(repo, replay, head, cache?.tips);
      if (existsSync(project.dataDir) || states.size >= COMMITS_WORTH_A_CACHE) {
        await save(repo, { basis, stamp, tips }, replay).catch(() => undefined);
      }
    }
    return withState(replay, head);
  };
  try {
    return await attempt(name === undefined || last?.names[0] === name ? last : undefined);
  } catch (error) {
    if (error instanceof MissingText) return attempt(undefined);
    throw error;
  }
}

/** The same from a given commit on, which needs no cache. */
export async function replaySince(
  project: Project,
  repo: Repository,
  head: string,
  file: string | undefined,
  record: GuardRecord,
  { commit, then }: Baseline,
): Promise<Replayed> {
  const { name, encoding } = await describeList(project, repo, file);
  const replay: Replay = {
    names: await namesFor(repo, name),
    configs: [],
    texts: new ListTexts(repo, encoding, () => Promise.resolve(undefined)),
    states: new Map(),
    memory: emptyMemory(),
    record: { ...record, arrival: undefined },
    ignoresTrailers: then !== 'trailers',
  };
  replay.states.set(commit, await startAt(replay, await filesAt(repo, commit, replay.names), 'strict'));
  const commits = then === 'nothing' ? [] : await commitsBetween(repo, [head], [commit]);
  if (commits.length === 0) return withState(replay, commit);
  await read(repo, replay, commits, { visited: [], others: [], replaced: new Map() });
  return withState(replay, head);
}

async function withState(replay: Replay, commit: string): Promise<Replayed> {
  const state = replay.states.get(commit);
  if (!state) throw new MissingText();
  await replay.texts.text(state.baseline);
  return { ...replay, state };
}

async function namesFor(repo: Repository, name: string | undefined, known: string[] = []): Promise<string[]> {
  const usual = usualNames('features').map((other) => fromProject(repo, other));
  const own = name === undefined ? [] : [name, ...(await formerNames(repo, name))];
  return [...new Set([...own, ...known, ...usual])];
}

/** A project that was moved into a folder was set up in the folder that its list came from. */
function configsFor(repo: Repository, names: readonly string[]): string[] {
  const folders = names.filter((name) => !name.startsWith(repo.prefix)).map((name) => path.posix.dirname(name));
  return [repo.prefix, ...folders].map((folder) => path.posix.join(folder, CONFIG_FILE));
}

/** Reads the commits that are new since `tips`, and returns the tips as they are now. */
async function catchUp(repo: Repository, replay: Replay, head: string, tips: string[] | undefined): Promise<string[]> {
  const { states } = replay;
  const movements = await readMovements(repo, (id) => states.has(id));
  const replacedIds = [...movements.replaced.values()].map(({ id }) => id);
  const wanted = [...new Set([...movements.others, ...movements.visited, ...replacedIds, head])];
  const unread = wanted.filter((id) => !states.has(id));
  if (unread.length === 0) return wanted;
  const commits = await commitsBetween(repo, unread, tips ?? []);
  if (!tips) {
    // The trailers know a list that is gone, and that had no usual name.
    const marked = commits
      .flatMap(({ message }) => markIn(message) ?? [])
      .filter(({ folder }) => folder === repo.prefix);
    replay.names = [
      ...new Set([...replay.names, ...marked.map(({ name }) => name).filter((name) => !name.startsWith('..'))]),
    ];
  }
  const listed = new Set(commits.map(({ id }) => id));
  const needed = [head, ...commits.flatMap(({ id, parents }) => (states.has(id) ? [] : parents))];
  if (!tips || needed.every((id) => listed.has(id) || states.has(id))) await read(repo, replay, commits, movements);
  else {
    // What is known stays, since the reflog may no longer tell it.
    const again = { ...replay, states: new Map<string, State>(), memory: emptyMemory() };
    await read(repo, again, await commitsBetween(repo, wanted, []), movements, states);
    for (const [id, state] of again.states) if (!states.has(id)) states.set(id, state);
    for (const part of ['waivers', 'past', 'commands', 'weakened', 'damaged'] as const) {
      Object.assign(replay.memory[part], { ...again.memory[part], ...replay.memory[part] });
    }
  }
  return wanted;
}

async function read(
  repo: Repository,
  replay: Replay,
  commits: readonly ListCommit[],
  movements: Movements,
  known?: ReadonlyMap<string, State>,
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
  await replayCommits(replay, commits, changes, movements);
}

async function save(repo: Repository, about: Pick<Cache, 'basis' | 'stamp' | 'tips'>, replay: Replay): Promise<void> {
  const { names, memory, texts } = replay;
  const folder = textsFolder(repo);
  const tips = new Set(about.tips);
  const kept = [...replay.states].filter(([id], index, all) => tips.has(id) || index >= all.length - KEPT_COMMITS);
  const states = [...new Set(kept.map(([, state]) => state))];
  const commits = Object.fromEntries(kept.map(([id, state]) => [id, states.indexOf(state)]));
  const damaged = Object.fromEntries(Object.entries(memory.damaged).filter(([, id]) => id in commits));
  const used = new Set(states.map(({ baseline }) => baseline));
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const [name, text] of texts.mended) if (used.has(name)) await writeAtomic(path.join(folder, name), text, 0o600);
  const cache: Cache = { ...about, names, commits, states, memory: { ...memory, damaged } };
  await writeAtomic(cacheFile(repo), JSON.stringify(cache), 0o600);
  // Another process may just have written a text that its own states name, so only a surplus is cleared.
  const unused = (await readdir(folder)).filter((name) => !used.has(name));
  if (unused.length > KEPT_COMMITS / 10) for (const name of unused) await rm(path.join(folder, name), { force: true });
}
