// The history of files that git ignores: a line of commits in Baton's store, each dated when its files were written.
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { withLock } from '../base/lock';
import { LOG_FORMAT, parseCommits, PLAIN_LOG, resolveCommit, type Commit } from './history';
import { withIndexCopy } from './index-copy';
import { fromProject, type Repository } from './repository';
import { ask, git } from './run';
import { addPaths, createStore, storeAlone, storeOf, writeTree } from './store';

/** The newest version, and the one whose feature list the guard compares with. */
export type RecordName = 'latest' | 'accepted';

export function recordRef({ worktree }: Repository, name: RecordName): string {
  return `refs/baton/${worktree}/notes/${name}`;
}

/** Newest first. `paths` are from the top of the work tree. */
export async function readRecord(repo: Repository, selection: string[], paths: string[] = []): Promise<Commit[]> {
  if (!existsSync(storeOf(repo))) return [];
  const literal = paths.map((name) => `:(literal)${name}`);
  const flags = ['-z', ...PLAIN_LOG, LOG_FORMAT, '--ignore-missing'];
  return parseCommits((await ask(['log', ...flags, ...selection, '--', ...literal], storeAlone(repo))) ?? '');
}

export async function readRecordedVersion(repo: Repository, name: string): Promise<Commit | undefined> {
  return (await readRecord(repo, ['--max-count=1', '--end-of-options', name]))[0];
}

/**
 * Returns the version that holds these files as they are, which is new only if they have changed or `trailers` says
 * something. Its `Head` trailer is the commit that was checked out, if that is older than the files.
 */
export async function addVersion(repo: Repository, names: readonly string[], trailers: string[] = []): Promise<string> {
  await createStore(repo);
  const paths = names.map((name) => fromProject(repo, name));
  return withLock(path.join(storeOf(repo), `${repo.worktree}.notes.lock`), async () => {
    const tree = await treeOf(repo, paths);
    const ref = recordRef(repo, 'latest');
    const [last, lastTree] = (await ask(['rev-parse', ref, `${ref}^{tree}`], storeAlone(repo)))?.split('\n') ?? [];
    if (last !== undefined && tree === lastTree && trailers.length === 0) return last;

    const written = Math.floor(
      Math.max(...paths.map((name) => statSync(path.join(repo.top, name)).mtimeMs), 1000) / 1000,
    );
    const head = await resolveCommit(repo, 'HEAD');
    const older = head && (await ask(['rev-list', '--max-count=1', `--min-age=${written}`, head], { cwd: repo.top }));
    const message = ['Record the notes', '', ...(older ? [`Baton-Head: ${older}`] : []), ...trailers].join('\n');
    const identity = ['AUTHOR', 'COMMITTER'].flatMap((role) => [
      [`GIT_${role}_NAME`, 'Baton'] as const,
      [`GIT_${role}_EMAIL`, 'baton@localhost'] as const,
      [`GIT_${role}_DATE`, `@${written} +0000`] as const,
    ]);
    const { cwd, env } = storeAlone(repo);
    const options = { cwd, env: { ...env, ...Object.fromEntries(identity) }, input: message };
    const id = (await git(['commit-tree', '--no-gpg-sign', ...(last ? ['-p', last] : []), tree], options)).trim();
    await pointAt(repo, 'latest', id);
    return id;
  });
}

export async function pointAt(repo: Repository, name: RecordName, id: string): Promise<void> {
  await git(['update-ref', recordRef(repo, name), id], { ...storeAlone(repo), unkillable: true });
}

/** Nothing is borrowed from the project, whose gc could prune it. */
function treeOf(repo: Repository, paths: readonly string[]): Promise<string> {
  return withIndexCopy(repo, path.join(repo.privateDir, 'no-index'), async (index) => {
    const { cwd, env } = storeAlone(repo);
    const options = { cwd, env: { ...env, GIT_WORK_TREE: repo.top, GIT_INDEX_FILE: index } };
    await addPaths(paths, options);
    return writeTree(options);
  });
}
