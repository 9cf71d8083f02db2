// The history of files that git ignores: a chain of commits in Baton's store, dated when the files were written.
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { withLock } from '../base/lock';
import { git, tryGit, type GitOptions } from './exec';
import { LOG_FORMAT, parseCommits, PLAIN_LOG, type Commit } from './history';
import { headCommit, refStamp } from './refs';
import { fromProject, type Repository } from './repository';
import { addPaths, createStore, inStoreOnly, PRIVATE_INDEX_ARGS, storeOf, withIndexCopy, writeTree } from './store';

/** The newest version, and the one whose feature list the guard compares with. */
export type RecordName = 'latest' | 'accepted';

export function recordRef({ worktree }: Repository, name: RecordName): string {
  return `refs/baton/${worktree}/notes/${name}`;
}

/** Changes whenever that version does. */
export function recordStamp(repo: Repository, name: RecordName): string {
  return refStamp({ gitDir: storeOf(repo), commonDir: storeOf(repo) }, recordRef(repo, name));
}

/** Newest first. `paths` are from the top of the work tree. */
export async function readRecord(repo: Repository, selection: string[], paths: string[] = []): Promise<Commit[]> {
  if (!existsSync(storeOf(repo))) return [];
  const literal = paths.map((name) => `:(literal)${name}`);
  const flags = ['-z', ...PLAIN_LOG, LOG_FORMAT, '--ignore-missing'];
  return parseCommits((await tryGit(['log', ...flags, ...selection, '--', ...literal], inStoreOnly(repo))) ?? '');
}

export async function readRecordedVersion(repo: Repository, name: string): Promise<Commit | undefined> {
  return (await readRecord(repo, ['--max-count=1', '--end-of-options', name]))[0];
}

/**
 * Returns the version with the current content of these files. It is new only if they have changed or `trailers` is not
 * empty. Its `Head` trailer is the newest checked-out commit that is not newer than the files.
 */
export async function addVersion(repo: Repository, names: readonly string[], trailers: string[] = []): Promise<string> {
  await createStore(repo);
  const paths = names.map((name) => fromProject(repo, name));
  return withLock(path.join(storeOf(repo), `${repo.worktree}.notes.lock`), async () => {
    const tree = await buildTree(repo, (options) => addPaths(paths, options));
    const ref = recordRef(repo, 'latest');
    const [last, lastTree] = (await tryGit(['rev-parse', ref, `${ref}^{tree}`], inStoreOnly(repo)))?.split('\n') ?? [];
    if (last !== undefined && tree === lastTree && trailers.length === 0) return last;

    const times = paths.map((name) => statSync(path.join(repo.top, name)).mtimeMs);
    const written = Math.floor(Math.max(...times, 1000) / 1000);
    const head = await headCommit(repo);
    const older =
      head && (await tryGit(['rev-list', '--max-count=1', `--min-age=${written}`, head], { cwd: repo.top }));
    const message = ['Record the notes', '', ...(older ? [`Baton-Head: ${older}`] : []), ...trailers].join('\n');
    const id = await commitTree(repo, tree, last, message, written);
    await updateRecordRef(repo, 'latest', id);
    return id;
  });
}

/** Records `text` as the accepted version of `name`, outside the chain of versions. No file needs to contain it. */
export async function acceptText(repo: Repository, name: string, text: string, trailers: string[]): Promise<void> {
  await createStore(repo);
  const { cwd, env } = inStoreOnly(repo);
  const blob = (await git(['hash-object', '-w', '--stdin'], { cwd, env, input: text })).trim();
  const [file, ref] = [fromProject(repo, name), recordRef(repo, 'accepted')];
  if (blob === (await tryGit(['rev-parse', '-q', '--verify', `${ref}:${file}`], { cwd, env }))) return;
  const tree = await buildTree(repo, (options) =>
    git([...PRIVATE_INDEX_ARGS, 'update-index', '--add', '--cacheinfo', '100644', blob, file], options),
  );
  const message = ['Record the list as it should be', '', ...trailers].join('\n');
  await updateRecordRef(
    repo,
    'accepted',
    await commitTree(repo, tree, undefined, message, Math.floor(Date.now() / 1000)),
  );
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
  const { cwd, env } = inStoreOnly(repo);
  const options = { cwd, env: { ...env, ...Object.fromEntries(identity) }, input: message };
  return (await git(['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), tree], options)).trim();
}

export async function updateRecordRef(repo: Repository, name: RecordName, id: string): Promise<void> {
  await git(['update-ref', recordRef(repo, name), id], { ...inStoreOnly(repo), unkillable: true });
}

/** Nothing is borrowed from the project, whose gc could prune it. */
function buildTree(repo: Repository, fillIndex: (options: GitOptions) => Promise<unknown>): Promise<string> {
  return withIndexCopy(repo, path.join(repo.privateDir, 'no-index'), async (index) => {
    const { cwd, env } = inStoreOnly(repo);
    const options = { cwd, env: { ...env, GIT_WORK_TREE: repo.top, GIT_INDEX_FILE: index } };
    await fillIndex(options);
    return writeTree(options);
  });
}
