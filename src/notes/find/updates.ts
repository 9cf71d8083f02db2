// When each of several files of notes was updated. A status asks, and has no time to load simple-git.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { stampOf } from '../../base/stamp';
import { PLAIN_LOG } from '../../git/history';
import { toProject, type Repository } from '../../git/repository';
import { git, GitError, listPaths } from '../../git/run';
import { headInputs } from '../../git/status';
import { hasLargeIndex, indexFile } from './listing';
import { memoize } from './memo';

export interface Update {
  /** In milliseconds. */
  time: number;
  files: string[];
  /** It is one of Baton's checkpoints. */
  isCheckpoint: boolean;
}

interface Committed {
  updates: Update[];
  /** The time of the newest commit, whatever it changed. */
  head: number;
}

/** Only this many commits are read, so that the cost does not grow with history. */
const WINDOW = 1000;
/** Fewer are read in about the time that git takes to start. */
const MANY_COMMITS = 50;
const HOUR = 3_600_000;

/** The newest first. Each file is in at least one. */
export async function readUpdates(root: string, repo: Repository | undefined, files: string[]): Promise<Update[]> {
  try {
    if (repo) {
      const [{ updates, head }, edited] = await Promise.all([
        committed(root, repo, files),
        uncommitted(root, repo, files),
      ]);
      // An edit after a long break shows only that the project rested, and nothing about the other files.
      const edits = (await lastEdits(root, edited)).map((edit) => ({ ...edit, time: Math.min(edit.time, head) }));
      return [...edits, ...updates].sort((a, b) => b.time - a.time);
    }
  } catch (error) {
    // There is no commit yet, or the status reports what is wrong with git.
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

function literally(files: readonly string[]): string[] {
  return ['--', ...files.map((file) => `:(literal)${file}`)];
}

async function stampWith(repo: Repository, files: readonly string[], more: string[] = []): Promise<string> {
  return `${files.join()} ${await stampOf([indexFile(repo), ...headInputs(repo), ...more])}`;
}

async function committed(root: string, repo: Repository, files: string[]): Promise<Committed> {
  return memoize({ root, repo }, 'updates', await stampWith(repo, files), async () => {
    const listed = await git(['rev-list', '--timestamp', `--max-count=${WINDOW}`, 'HEAD', '--'], { cwd: root });
    const commits = listed
      .trim()
      .split('\n')
      .map((line) => ({ time: parseInt(line) * 1000, id: line.slice(line.indexOf(' ') + 1) }));
    const format = '--format=%x01%ct %(trailers:key=Baton-Checkpoint,separator=%x20)';
    const flags = ['-z', '--name-only', '--no-renames', '--no-merges', '--root', '--no-walk=unsorted', '--stdin'];
    const log = await git(['-c', 'log.follow=false', 'log', ...PLAIN_LOG, ...flags, format, ...literally(files)], {
      cwd: root,
      input: commits.map(({ id }) => `${id}\n`).join(''),
    });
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

/** Those that are changed, untracked or ignored. */
async function uncommitted(root: string, repo: Repository, files: string[]): Promise<string[]> {
  const stamp = await stampWith(
    repo,
    files,
    files.map((file) => path.join(root, file)),
  );
  return memoize({ root, repo }, 'edits', stamp, async () => {
    const flags = ['--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignored'];
    const records = await listPaths(['status', ...flags, ...literally(files)], { cwd: root });
    const names = new Set(records.map((record) => toProject(repo, record.slice(3))));
    return { value: files.filter((file) => names.has(file)), wasCostly: await hasLargeIndex(repo) };
  });
}
