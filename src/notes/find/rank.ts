// Decides which of several notes files are in use and which is the main one, by when each was updated.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { DAY_MS } from '../../base/duration';
import { parentsOf } from '../../base/paths';
import { stampOf } from '../../base/stamp';
import { git, GitError, listPaths } from '../../git/exec';
import { PLAIN_LOG } from '../../git/history';
import { indexFile, toProject, type Repository } from '../../git/repository';
import { headInputs } from '../../git/status';
import { memoize } from '../cache';
import { hasLargeIndex, type NotesCandidate } from './search';

/** How far a file is behind the others. */
interface Lag {
  /** The number of updates to other files since this file's last update. */
  missed: number;
  /** Days from this file's last update to the latest one. Checkpoints are ignored: they update only one file. */
  days: number;
}

/** A file is abandoned when its lag reaches any one of these limits. */
const ABANDONED: Lag[] = [
  { missed: 1, days: 60 },
  { missed: 3, days: 30 },
  { missed: 10, days: 3 },
  { missed: 30, days: 0 },
];
/** The limits for a file that the agent instructions mention. */
const ABANDONED_THOUGH_NAMED: Lag[] = [
  { missed: 1, days: 180 },
  { missed: 10, days: 30 },
];
const NAMED_BONUS = 3;

export interface Ranking {
  /** The main one first. */
  live: string[];
  abandoned: string[];
}

/** `linked` are the files that Baton's own notes point to. The earlier candidate wins a tie. */
export function rankNotes(
  candidates: readonly NotesCandidate[],
  all: readonly Update[],
  linked: readonly string[],
): Ranking {
  const isLinked = ({ file }: NotesCandidate): boolean => linked.includes(file);
  const hasOwn = candidates.some(
    ({ file, weight = 1, isAtTop, isPartial }) =>
      isAtTop && !isPartial && weight >= 1 && !reaches(lagOf(file, all), ABANDONED),
  );
  const pool = candidates.filter((candidate) => !hasOwn || !candidate.isPartial || isLinked(candidate));
  const updates = all.filter(({ files }) => pool.some(({ file }) => files.includes(file)));
  const ranked = pool
    .map((candidate) => {
      const { file, isNamed, weight } = candidate;
      const lag = lagOf(file, updates);
      const limits = isNamed && weight !== undefined ? ABANDONED_THOUGH_NAMED : ABANDONED;
      // Baton writes only its own file, so its checkpoints must not make other files look abandoned.
      const byOthers = updates.filter(({ files, isCheckpoint }) => !isCheckpoint || files.includes(file));
      const isLive = isLinked(candidate) || !reaches(lagOf(file, byOthers), limits);
      return { file, isLive, score: scoreOf(candidate, lag, updates) };
    })
    .sort((a, b) => b.score - a.score);
  return {
    live: ranked.filter(({ isLive }) => isLive).map(({ file }) => file),
    abandoned: ranked.filter(({ isLive }) => !isLive).map(({ file }) => file),
  };
}

function lagOf(file: string, updates: readonly Update[]): Lag {
  const missed = Math.max(
    0,
    updates.findIndex(({ files }) => files.includes(file)),
  );
  const newest = updates.slice(0, missed).find(({ isCheckpoint }) => !isCheckpoint);
  return { missed, days: newest ? (newest.time - (updates[missed]?.time ?? 0)) / DAY_MS : 0 };
}

function reaches({ missed, days }: Lag, limits: readonly Lag[]): boolean {
  return limits.some((limit) => missed >= limit.missed && days >= limit.days);
}

/** One missed update, or a week's delay, costs about one point. */
function scoreOf(
  { file, weight = 0, isNamed }: NotesCandidate,
  { missed, days }: Lag,
  updates: readonly Update[],
): number {
  const frequency = Math.log2(updates.filter(({ files }) => files.includes(file)).length || 1) / 2;
  const delay = Math.log2(1 + missed) + Math.log2(1 + days / 7);
  return weight + (isNamed ? NAMED_BONUS : 0) + frequency - delay - parentsOf(file).length / 4;
}

export interface Update {
  /** In milliseconds. */
  time: number;
  files: string[];
  isCheckpoint: boolean;
}

interface Committed {
  updates: Update[];
  /** The time of the newest commit, whatever it changed. */
  head: number;
}

/** Only this many commits are read, so that the cost does not grow with history. */
const WINDOW = 1000;
/** Reading fewer commits takes about as long as starting git, so it is not worth a cache file. */
const MANY_COMMITS = 50;
const HOUR = 3_600_000;

/** Newest first, with every file in at least one. Calls git directly: simple-git loads too slowly for a status. */
export async function readUpdates(root: string, repo: Repository | undefined, files: string[]): Promise<Update[]> {
  try {
    if (repo) {
      const [{ updates, head }, edited] = await Promise.all([
        committedUpdates(root, repo, files),
        uncommittedFiles(root, repo, files),
      ]);
      // Cap edits at the last commit's time, or an edit after a long break would make other files look abandoned.
      const edits = (await lastEdits(root, edited)).map((edit) => ({ ...edit, time: Math.min(edit.time, head) }));
      return [...edits, ...updates].sort((a, b) => b.time - a.time);
    }
  } catch (error) {
    // Either there is no commit yet, or the status reports the git error.
    if (!(error instanceof GitError)) throw error;
  }
  return lastEdits(root, files);
}

/** Files that were saved within an hour of each other count as one update. */
async function lastEdits(root: string, files: readonly string[]): Promise<Update[]> {
  const saved = await Promise.all(
    files.map(async (file) => ({
      file,
      time: (await stat(path.join(root, file)).catch(() => undefined))?.mtimeMs ?? 0,
    })),
  );
  const updates: Update[] = [];
  for (const { file, time } of saved.sort((a, b) => b.time - a.time)) {
    const last = updates.at(-1);
    if (last && last.time - time < HOUR) last.files.push(file);
    else updates.push({ time, files: [file], isCheckpoint: false });
  }
  return updates;
}

function literalPathspecs(files: readonly string[]): string[] {
  return ['--', ...files.map((file) => `:(literal)${file}`)];
}

async function stampWith(repo: Repository, files: readonly string[], more: string[] = []): Promise<string> {
  return `${files.join()} ${await stampOf([indexFile(repo), ...headInputs(repo), ...more])}`;
}

async function committedUpdates(root: string, repo: Repository, files: string[]): Promise<Committed> {
  return memoize({ root, repo }, 'updates', await stampWith(repo, files), async () => {
    const listed = await git(['rev-list', '--timestamp', `--max-count=${WINDOW}`, 'HEAD', '--'], { cwd: root });
    const commits = listed
      .trim()
      .split('\n')
      .map((line) => ({ time: parseInt(line) * 1000, id: line.slice(line.indexOf(' ') + 1) }));
    const format = '--format=%x01%ct %(trailers:key=Baton-Checkpoint,separator=%x20)';
    const flags = ['-z', '--name-only', '--no-renames', '--no-merges', '--root', '--no-walk=unsorted', '--stdin'];
    const log = await git(
      ['-c', 'log.follow=false', 'log', ...PLAIN_LOG, ...flags, format, ...literalPathspecs(files)],
      {
        cwd: root,
        input: commits.map(({ id }) => `${id}\n`).join(''),
      },
    );
    const updates = log.split('\x01').flatMap((record): Update[] => {
      const [header = '', ...names] = record.replace('\0\n', '\0').split('\0').filter(Boolean);
      const changed = names.map((name) => toProject(repo, name));
      return changed.length > 0
        ? [{ time: parseInt(header) * 1000, files: changed, isCheckpoint: header.includes(':') }]
        : [];
    });
    const beforeWindow = { time: commits.at(-1)?.time ?? 0, files, isCheckpoint: false };
    return {
      value: { updates: [...updates, beforeWindow], head: commits[0]?.time ?? 0 },
      wasCostly: commits.length > MANY_COMMITS,
    };
  });
}

/** The files that are modified, untracked or ignored. */
async function uncommittedFiles(root: string, repo: Repository, files: string[]): Promise<string[]> {
  const paths = files.map((file) => path.join(root, file));
  const stamp = await stampWith(repo, files, paths);
  return memoize({ root, repo }, 'edits', stamp, async () => {
    const flags = ['--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignored'];
    const records = await listPaths(['status', ...flags, ...literalPathspecs(files)], { cwd: root });
    const names = new Set(records.map((record) => toProject(repo, record.slice(3))));
    return { value: files.filter((file) => names.has(file)), wasCostly: await hasLargeIndex(repo) };
  });
}
