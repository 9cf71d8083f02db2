// Reads history: recent commits with Baton's trailers, and the reflog.
// What every status needs is read without simple-git, because loading that would slow the status down.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { DAY_MS } from '../base/duration';
import { messageOf } from '../base/errors';
import { git, GitError, gitProgram, gitSignal, tryGit } from './exec';
import type { DatedCommit } from './porcelain';
import { fromProject, listProjectPaths, scope, toProject, type Repository } from './repository';

/** Only this many commits are ever read, so that the cost does not grow with history. */
export const HISTORY_DEPTH = 200;

/** Overrides the user's settings that would change the output of `git log`. */
export const PLAIN_LOG = ['--no-show-signature', '--encoding=UTF-8', '--no-color', '--no-relative'];

export const LOG_FORMAT = '--format=%H %P%n%cI%n%s%n%(trailers:only,unfold)';

export interface Commit {
  id: string;
  parents: string[];
  time: string;
  subject: string;
  /** The `Baton-…` trailers, keyed by their names without that prefix. */
  trailers: Record<string, string>;
}

/** Newest first. */
export function recentCommits(repo: Repository): Promise<Commit[]> {
  return readCommits(repo, [`--max-count=${HISTORY_DEPTH}`, '--ignore-missing', 'HEAD'], scope(repo));
}

/** The commits that `git log` lists for these arguments. */
export async function readCommits(repo: Repository, selection: string[], paths: string[] = []): Promise<Commit[]> {
  const args = ['log', '-z', ...PLAIN_LOG, LOG_FORMAT, ...selection, ...(paths.length > 0 ? paths : ['--'])];
  return parseCommits(await git(args, { cwd: repo.top }));
}

/** HEAD and its first parents, oldest first. With `names` (from the top), only commits that changed one of them. */
export async function firstParentCommits(repo: Repository, names: string[] = []): Promise<readonly DatedCommit[]> {
  const [{ logDates }, binary] = await Promise.all([import('./porcelain'), gitProgram()]);
  const paths = names.map((name) => `:(literal)${name}`);
  const args = [...PLAIN_LOG, '--first-parent', '--reverse', 'HEAD', '--', ...paths];
  return logDates(binary, repo.top, args, gitSignal()).catch((error: unknown) => {
    gitSignal()?.throwIfAborted();
    throw new GitError('log', messageOf(error));
  });
}

export function isHandoff({ trailers }: Commit): boolean {
  return trailers.Checkpoint === 'handoff';
}

/** When any branch first had a line in a file, which is named from the top. 0 if none has had it since `day`. */
export async function firstWritten(top: string, name: string, line: string, day: string): Promise<number> {
  const since = `--max-age=${Math.floor((Date.parse(day) - DAY_MS) / 1000)}`;
  const args = ['log', ...PLAIN_LOG, '--all', since, '--format=%at', `-S${line}`, '--', `:(literal)${name}`];
  const times = (await tryGit(args, { cwd: top }))?.split('\n').filter(Boolean).map(Number) ?? [];
  return times.length > 0 ? Math.min(...times) : 0;
}

/** Parses `git log -z` with `LOG_FORMAT`. With simple-git, a subject containing “ ò ” could hide or forge trailers. */
export function parseCommits(log: string): Commit[] {
  return log
    .split('\0')
    .filter(Boolean)
    .map((record) => {
      const [ids = '', time = '', subject = '', ...rest] = record.split('\n');
      const [id = '', ...parents] = ids.trim().split(' ');
      const trailers = rest.flatMap((line) => {
        const [, name, value] = /^Baton-([\w-]+): (.*)$/.exec(line) ?? [];
        return name && value ? [[name, value] as const] : [];
      });
      return { id, parents, time, subject, trailers: Object.fromEntries(trailers) };
    });
}

/** Resolves a revision to a full commit id. */
export function resolveCommit(repo: Repository, name: string): Promise<string | undefined> {
  return tryGit(['rev-parse', '-q', '--verify', '--end-of-options', `${name}^{commit}`], { cwd: repo.top });
}

/** The local branches that have commits which HEAD lacks, each with the second of its last commit. */
export async function unmergedBranches(repo: Repository): Promise<Map<string, number>> {
  const flags = ['--no-merged=HEAD', '--format=%(refname:lstrip=2) %(committerdate:unix)'];
  const listed = (await tryGit(['for-each-ref', ...flags, 'refs/heads'], { cwd: repo.top })) ?? '';
  return new Map(Array.from(listed.matchAll(/^(.+) (\d+)$/gm), ([, name = '', second]) => [name, Number(second)]));
}

export function isShallow(repo: Repository): boolean {
  return existsSync(path.join(repo.commonDir, 'shallow'));
}

export async function isAncestor(repo: Repository, commit: string, of: string): Promise<boolean> {
  return (await tryGit(['merge-base', '--is-ancestor', commit, of], { cwd: repo.top })) !== undefined;
}

/** The files that differ between two commits; without `from`, those that `to` changed. */
export function filesChanged(repo: Repository, to: string, from?: string, within = scope(repo)): Promise<string[]> {
  const range = from ? [from, to] : ['--root', to];
  return listProjectPaths(repo, ['diff-tree', '-r', '-z', '--name-only', '--no-commit-id', ...range, ...within]);
}

/** The newest non-merge commits of a range, with the project's files that each changed. */
export async function commitsWithFiles(repo: Repository, range: string[]): Promise<{ id: string; files: string[] }[]> {
  const format = ['-z', '--name-only', '--no-renames', '--root', '--format=%x01%H'];
  const selection = ['--no-merges', `--max-count=${HISTORY_DEPTH}`, ...range, ...(repo.prefix ? scope(repo) : ['--'])];
  const log = await git(['log', ...PLAIN_LOG, ...format, ...selection], { cwd: repo.top });
  return log
    .split('\x01')
    .filter(Boolean)
    .map((record) => {
      const [id = '', ...files] = record.replace('\0\n', '\0').split('\0').filter(Boolean);
      return { id, files: files.map((name) => toProject(repo, name)) };
    });
}

/** The files at or under `names` that one of the last thousand commits deleted or moved away. */
export function recentlyDeleted(repo: Repository, names: readonly string[]): Promise<string[]> {
  const flags = ['-z', '--name-only', '--no-renames', '--diff-filter=D', '--format=', '--ignore-missing'];
  const paths = names.map((name) => `:(literal)${fromProject(repo, name)}`);
  return listProjectPaths(repo, ['log', ...PLAIN_LOG, ...flags, 'HEAD', '^HEAD~1000', '--', ...paths]);
}

export function shortId(id: string): string {
  return id.slice(0, 7);
}

export interface ReflogEntry {
  /** Where the ref was before. Undefined for the oldest entry that git still has. */
  from: string | undefined;
  to: string;
  /** The parents of `to`. */
  parents: string[];
  /** When the ref moved, in milliseconds, to the second. */
  time: number;
  /** As git wrote it: "commit (amend): Fix", "pull --rebase (start): checkout 3f2a91c", "merge topic: Fast-forward". */
  message: string;
  /** The message's first word: "commit", "pull", "merge", "rebase", "checkout", "reset" and so on. */
  command: string;
}

/** Whichever of these files exists changes whenever HEAD moves, even if it moves back. */
export function headLogFiles(gitDir: string): string[] {
  return ['logs/HEAD', 'reftable/tables.list'].map((file) => path.join(gitDir, file));
}

/** The newest `count` entries, newest first. Asks git, because with reftable the reflog is not a text file. */
export async function readReflog({ top }: Repository, count: number, ref = 'HEAD'): Promise<ReflogEntry[]> {
  const flags = ['--walk-reflogs', '-z', '--date=unix', '--format=%H %P%n%gd%n%gs', `--max-count=${count + 1}`];
  const log = await tryGit(['log', ...PLAIN_LOG, ...flags, '--end-of-options', ref, '--'], { cwd: top });
  const entries = (log ?? '')
    .split('\0')
    .filter(Boolean)
    .map((record) => {
      const [ids = '', selector = '', message = ''] = record.split('\n');
      const [to = '', ...parents] = ids.trim().split(' ');
      const time = Number(/\{(\d+)\}$/.exec(selector)?.[1] ?? 0) * 1000;
      return { to, parents, time, message, command: /^[\w-]*/.exec(message)?.[0] ?? '' };
    });
  return entries.slice(0, count).map((entry, index) => ({ ...entry, from: entries[index + 1]?.to }));
}
