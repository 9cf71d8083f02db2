// Recent commits, with what Baton recorded in their trailers.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { messageOf } from '../base/errors';
import { gitSignal } from './cancel';
import type { DatedCommit } from './porcelain';
import { fromProject, scope, toProject, type Repository } from './repository';
import { ask, git, GitError, gitProgram, listPaths } from './run';

/** Only this many commits are ever read, so that the cost does not grow with history. */
export const DEPTH = 200;

/** Undoes the settings that would change what `git log` prints. */
export const PLAIN_LOG = ['--no-show-signature', '--encoding=UTF-8', '--no-color', '--no-relative'];

export const LOG_FORMAT = '--format=%H %P%n%cI%n%s%n%(trailers:only,unfold)';

export interface Commit {
  id: string;
  parents: string[];
  time: string;
  subject: string;
  /** The `Baton-…` trailers, by the rest of their name. */
  trailers: Record<string, string>;
}

/** Newest first. */
export function recentCommits(repo: Repository): Promise<Commit[]> {
  return readCommits(repo, [`--max-count=${DEPTH}`, '--ignore-missing', 'HEAD'], scope(repo));
}

/** The commits that `git log` lists for these arguments. */
export async function readCommits(repo: Repository, selection: string[], paths: string[] = []): Promise<Commit[]> {
  const args = ['log', '-z', ...PLAIN_LOG, LOG_FORMAT, ...selection, ...(paths.length > 0 ? paths : ['--'])];
  return parseCommits(await git(args, { cwd: repo.top }));
}

/** HEAD and its first parents, oldest first. With `names`, from the top of the work tree, those that changed one. */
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

/** Reads `git log -z` with `LOG_FORMAT`. In simple-git's log, a subject with “ ò ” in it hides or forges trailers. */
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

/** The full id of the commit that `name` stands for. */
export function resolveCommit(repo: Repository, name: string): Promise<string | undefined> {
  return ask(['rev-parse', '-q', '--verify', '--end-of-options', `${name}^{commit}`], { cwd: repo.top });
}

export function currentBranch(repo: Repository): Promise<string | undefined> {
  return ask(['symbolic-ref', '-q', '--short', 'HEAD'], { cwd: repo.top });
}

/** The local branches that have commits which HEAD lacks. */
export async function unmergedBranches(repo: Repository): Promise<string[]> {
  const flags = ['--no-merged=HEAD', '--format=%(refname:lstrip=2)'];
  return (await ask(['for-each-ref', ...flags, 'refs/heads'], { cwd: repo.top }))?.split('\n').filter(Boolean) ?? [];
}

export function isShallow(repo: Repository): boolean {
  return existsSync(path.join(repo.commonDir, 'shallow'));
}

export async function isAncestor(repo: Repository, commit: string, of: string): Promise<boolean> {
  return (await ask(['merge-base', '--is-ancestor', commit, of], { cwd: repo.top })) !== undefined;
}

/** The files that differ between two commits; without `from`, those that `to` changed. */
export async function filesChanged(repo: Repository, to: string, from?: string): Promise<string[]> {
  const range = from ? [from, to] : ['--root', to];
  const names = await listPaths(['diff-tree', '-r', '-z', '--name-only', '--no-commit-id', ...range, ...scope(repo)], {
    cwd: repo.top,
  });
  return names.map((name) => toProject(repo, name));
}

/** The newest commits of a range, merges aside, with the project's files that each changed. */
export async function commitsWithFiles(repo: Repository, range: string[]): Promise<{ id: string; files: string[] }[]> {
  const flags = [
    '-z',
    '--name-only',
    '--no-renames',
    '--no-merges',
    '--root',
    '--format=%x01%H',
    `--max-count=${DEPTH}`,
  ];
  const log = await git(['log', ...PLAIN_LOG, ...flags, ...range, ...(repo.prefix ? scope(repo) : ['--'])], {
    cwd: repo.top,
  });
  return log
    .split('\x01')
    .filter(Boolean)
    .map((record) => {
      const [id = '', ...files] = record.replace('\0\n', '\0').split('\0').filter(Boolean);
      return { id, files: files.map((name) => toProject(repo, name)) };
    });
}

/** The files at or under `names` that one of the last thousand commits deleted or moved away. */
export async function deletedLately(repo: Repository, names: readonly string[]): Promise<string[]> {
  const flags = ['-z', '--name-only', '--no-renames', '--diff-filter=D', '--format=', '--ignore-missing'];
  const paths = names.map((name) => `:(literal)${fromProject(repo, name)}`);
  const files = await listPaths(['log', ...PLAIN_LOG, ...flags, 'HEAD', '^HEAD~1000', '--', ...paths], {
    cwd: repo.top,
  });
  return files.map((name) => toProject(repo, name));
}

export function shortId(id: string): string {
  return id.slice(0, 7);
}
