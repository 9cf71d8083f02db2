// Commits chosen files on the user's branch, with the user's hooks, identity and signing.
//
// The commit is staged in a copy of the index, so a rejection leaves the user's staging as it was and a kill leaves no
// `index.lock`.
import { BatonError } from '../base/errors';
import { msg } from '../base/message';
import { identityOf } from '../base/process';
import { commitObstacle, explainRejection, indexLock, lockedBy } from './commit-obstacle';
import { git, GitError, joinPaths } from './exec';
import { filesChanged } from './history';
import {
  forgetPending,
  markPending,
  recoverPendingCommit,
  updateIndex,
  withCommitLock,
  type PendingCommit,
} from './pending-commit';
import { fromProject, indexFile, listProjectPaths, scope, type Repository } from './repository';
import { screenFiles, type SkippedFile } from './screen';
import { saveSnapshot } from './snapshot';
import { isOutside, readTreeStatus, type WorkTreeChange } from './status';
import { withIndexCopy } from './store';

const UNSPLIT = ['-c', 'core.splitIndex=false'];

export interface Checkpoint {
  /** Null if there was nothing to commit. */
  id: string | null;
  files: string[];
  skipped: SkippedFile[];
  /** Files whose staged version differed from the committed one, and the snapshot that keeps the staged versions. */
  replaced?: { files: string[]; snapshot: string };
}

export interface CommitRequest {
  paths: ReadonlySet<string>;
  /** Receives the files that pass the screening. */
  message(files: readonly string[]): Promise<string>;
  /** The branch that must be checked out. */
  branch?: string | null;
  evenIfEmpty?: boolean;
}

export function commitChanges(repo: Repository, request: CommitRequest): Promise<Checkpoint> {
  return withCommitLock(repo, async () => {
    const within = [...request.paths].some(isOutside) ? [] : scope(repo);
    const status = await readTreeStatus(repo, within);
    const obstacle = await commitObstacle(repo, status, request.branch);
    if (obstacle) throw new BatonError('failed', obstacle);
    // A file may have changed since it was chosen.
    const chosen = status.changes.filter((change) => request.paths.has(change.path));
    const { changes, skipped } = await screenFiles(repo, chosen);
    const nothing = { id: null, files: [], skipped };
    if (changes.length === 0 && !request.evenIfEmpty) return nothing;

    // A removal by `git rm --cached` stays staged, unless the commit changes that file.
    const removals = await stagedRemovals(repo, within);
    const paths = changes
      .filter(({ kind, path: name }) => kind === 'deleted' || !removals.has(name))
      .map((change) => change.path);
    const message = await request.message(changes.map((change) => change.path));
    return withIndexCopy(repo, indexFile(repo), async (index) => {
      const replaced = await keepStaged(repo, index, changes);
      if (!(await stage(repo, index, status.head, changes)) && !request.evenIfEmpty) return nothing;
      const id = await commit(repo, index, message, { before: status.head, branch: status.branch ?? '', paths });
      return { id, files: await filesChanged(repo, id, undefined, within), skipped, replaced };
    });
  });
}

async function stagedRemovals(repo: Repository, within: readonly string[]): Promise<Set<string>> {
  const flags = ['--cached', '-z', '--name-only', '--no-renames', '--no-relative', '--diff-filter=D'];
  return new Set(await listProjectPaths(repo, ['diff', ...flags, ...within]));
}

function onIndex(repo: Repository, index: string, args: string[], input?: string): Promise<string> {
  return git([...UNSPLIT, ...args], { cwd: repo.top, env: { GIT_INDEX_FILE: index }, input });
}

async function keepStaged(
  repo: Repository,
  index: string,
  changes: readonly WorkTreeChange[],
): Promise<Checkpoint['replaced']> {
  const files = changes.filter((change) => change.stagedApart).map((change) => change.path);
  if (files.length === 0) return undefined;
  const tree = (await onIndex(repo, index, ['write-tree'])).trim();
  const label = msg`Staged before a checkpoint`;
  const { id } = await saveSnapshot(repo, { tree, skipped: [], label, fingerprint: null, features: null });
  return { files, snapshot: id };
}

/** Sets the index copy to HEAD plus the changes. Returns false if the result equals HEAD. */
async function stage(
  repo: Repository,
  index: string,
  head: string | null,
  changes: readonly WorkTreeChange[],
): Promise<boolean> {
  const run = (args: string[], input?: string): Promise<string> => onIndex(repo, index, args, input);
  const paths = (wanted: (change: WorkTreeChange) => boolean): string =>
    joinPaths(changes.filter(wanted).map((change) => fromProject(repo, change.path)));
  const [deleted, written] = [paths(({ kind }) => kind === 'deleted'), paths(({ kind }) => kind !== 'deleted')];

  await run(head ? ['read-tree', '--reset', head] : ['read-tree', '--empty']);
  if (deleted) await run(['update-index', '--force-remove', '-z', '--stdin'], deleted);
  if (written) await run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], written);
  return (await run(['diff', '--cached', '--name-only', '--no-renames', '--ignore-submodules=none'])) !== '';
}

async function commit(
  repo: Repository,
  index: string,
  message: string,
  pending: Omit<PendingCommit, 'process'>,
): Promise<string> {
  const { before, branch, paths } = pending;
  try {
    await git([...UNSPLIT, 'commit', '--quiet', '--allow-empty', '--cleanup=whitespace', '--file=-'], {
      cwd: repo.top,
      env: { GIT_INDEX_FILE: index },
      input: message,
      withHooks: true,
      // Git cannot commit before it has read the message, so the marker is always written first.
      beforeInput: (pid) => markPending(repo, { ...pending, process: identityOf(pid) }),
    });
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    await recoverPendingCommit(repo);
    throw await explainRejection(repo, branch, error);
  }
  // A hook may have amended the commit, or made another.
  const id = (await git(['rev-parse', 'HEAD'], { cwd: repo.top })).trim();
  const isFinished = await updateIndex(repo, id, paths);
  if (!isFinished) {
    const back = before === null ? ['-d', 'HEAD', id] : ['HEAD', before, id];
    await git(['update-ref', '-m', 'Baton: the index is locked', ...back], { cwd: repo.top, unkillable: true });
  }
  await forgetPending(repo);
  if (!isFinished) throw new BatonError('failed', lockedBy(indexLock(repo)));
  return id;
}
