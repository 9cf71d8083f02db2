// The history of files that git ignores: a line of commits in Baton's store, each dated when its files were written.
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { withLock } from '../base/lock';
import { LOG_FORMAT, parseCommits, PLAIN_LOG, resolveCommit, type Commit } from './history';
import { withIndexCopy } from './index-copy';
import { fromProject, type Repository } from './repository';
import { ask, git } from './run';
import { addPaths, createStore, PRIVATELY, storeAlone, storeOf, writeTree } from './store';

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
    const id = await commitTree(repo, tree, last, message, written);
    await pointAt(repo, 'latest', id);
    return id;
  });
}

/** Makes a text that no file holds the accepted version of `name`. It is no part of the line of versions. */
export async function acceptText(repo: Repository, name: string, text: string, trailers: string[]): Promise<void> {
  await createStore(repo);
  const { cwd, env } = storeAlone(repo);
  const blob = (await git(['hash-object', '-w', '--stdin'], { cwd, env, input: text })).trim();
  const [file, ref] = [fromProject(repo, name), recordRef(repo, 'accepted')];
  if (blob === (await ask(['rev-parse', '-q', '--verify', `${ref}:${file}`], { cwd, env }))) return;
  const tree = await withIndexCopy(repo, path.join(repo.privateDir, 'no-index'), async (index) => {
    const options = { cwd, env: { ...env, GIT_WORK_TREE: repo.top, GIT_INDEX_FILE: index } };
    await git([...PRIVATELY, 'update-index', '--add', '--cacheinfo', '100644', blob, file], options);
    return writeTree(options);
  });
  const message = ['Record the list as it should be', '', ...trailers].join('\n');
  await pointAt(repo, 'accepted', await commitTree(repo, tree, undefined, message, Math.floor(Date.now() / 1000)));
}

async function commitTree(
  repo: Repository,
  tree: string,
  parent: string | undefined,
  message: string,
  seconds: number,
): Promise<string> {
  const identity = ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Baton'] as const,
    [`GIT_${role}_EMAIL`, 'baton@localhost'] as const,
    [`GIT_${role}_DATE`, `@${seconds} +0000`] as const,
  ]);
  const { cwd, env } = storeAlone(repo);
  const options = { cwd, env: { ...env, ...Object.fromEntries(identity) }, input: message };
  return (await git(['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), tree], options)).trim();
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
