// Commits chosen files on the user's branch, with the user's hooks, identity and signing.
//
// The commit is staged in a copy of the index, so a rejection leaves the user's staging as it was and a kill leaves no
// `index.lock`. Afterwards the committed paths are reset in the real index. Without that, the user's next commit would
// revert the checkpoint, so a marker file lets the next command finish the job after a kill.
import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../base/atomic-file';
import { BatonError, ifExists, isReadOnly } from '../base/errors';
import { arrayAt, stringAt, tryParse } from '../base/json';
import { withLock } from '../base/lock';
import { listSome } from '../base/text';
import { filesChanged } from './history';
import { withIndexCopy } from './index-copy';
import { fromProject, scope, toProject, type Repository } from './repository';
import { ask, git, GitError, gitPatiently, joinPaths, listPaths } from './run';
import { REASONS, screen, type Skipped } from './screen';
import { pinTree } from './snapshot';
import { readTreeStatus, type Change, type TreeStatus } from './status';

const THEN_COMMIT = 'then commit with Create Checkpoint or `baton checkpoint -m SUBJECT`.';
const UNSPLIT = ['-c', 'core.splitIndex=false'];

export interface Checkpoint {
  /** Null if there was nothing to commit. */
  id: string | null;
  files: string[];
  skipped: Skipped[];
}

/** Sorts the uncommitted changes into those that a checkpoint takes and those that it leaves out. */
export function screenChanges(repo: Repository, all: readonly Change[]): { changes: Change[]; skipped: Skipped[] } {
  const changes: Change[] = [];
  const skipped: Skipped[] = [];
  for (const change of all) {
    const verdict = change.kind === 'added' ? screen(repo.top, fromProject(repo, change.path)) : undefined;
    if (!verdict) changes.push(change);
    else if (verdict !== 'gone') skipped.push({ path: change.path.replace(/\/$/, ''), reason: REASONS[verdict] });
  }
  return { changes, skipped };
}

/** Why no commit can be made now, with the remedy. */
export async function commitObstacle(
  repo: Repository,
  { operation, changes }: TreeStatus,
): Promise<string | undefined> {
  if (operation) {
    return `A ${operation} is in progress, so Baton made no commit. Finish it with \`git ${operation} --continue\` or abort it, ${THEN_COMMIT}`;
  }
  const conflicted = changes.filter((change) => change.kind === 'conflicted').map((change) => change.path);
  if (conflicted.length > 0) {
    return `There are unresolved conflicts in ${listSome(conflicted, 3)}, so Baton made no commit. Resolve them, ${THEN_COMMIT}`;
  }
  if (!(await hasIdentity(repo))) {
    return `git does not know who you are, so Baton made no commit. Run \`git config user.name "Your Name"\` and \`git config user.email you@example.com\`, ${THEN_COMMIT}`;
  }
  return undefined;
}

export async function hasIdentity(repo: Repository): Promise<boolean> {
  const identities = await Promise.all(
    ['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT'].map((name) => ask(['var', name], { cwd: repo.top })),
  );
  return !identities.includes(undefined);
}

export function commitChanges(
  repo: Repository,
  message: string,
  include: (name: string) => boolean = () => true,
  { evenIfEmpty = false } = {},
): Promise<Checkpoint> {
  return withLock(lockOf(repo), async () => {
    await settleIndex(repo);
    const status = await readTreeStatus(repo);
    const obstacle = await commitObstacle(repo, status);
    if (obstacle) throw new BatonError('failed', obstacle);
    // A file that `git rm --cached` has taken out is as good as new, and may have been taken out for being a secret.
    const untracked = await stagedRemovals(repo);
    const isUntracked = ({ kind, path: name }: Change): boolean => kind !== 'deleted' && untracked.has(name);
    const screened = screenChanges(
      repo,
      status.changes.map((change) => (isUntracked(change) ? { ...change, kind: 'added' } : change)),
    );
    const changes = screened.changes.filter((change) => include(change.path));
    const nothing = { id: null, files: [], skipped: screened.skipped };
    if (changes.length === 0 && !evenIfEmpty) return nothing;

    const id = await withIndexCopy(repo, path.join(repo.gitDir, 'index'), async (index) => {
      if (!(await stage(repo, index, status.head, changes)) && !evenIfEmpty) return null;
      // The removal of an untracked file stays staged, unless the commit changes that file.
      const paths = changes.filter((change) => !isUntracked(change)).map((change) => change.path);
      await writeAtomic(markerOf(repo), JSON.stringify({ before: status.head, paths }));
      const flags = ['--quiet', ...(evenIfEmpty ? ['--allow-empty'] : []), '--cleanup=whitespace', '--file=-'];
      const options = { cwd: repo.top, env: { GIT_INDEX_FILE: index }, input: message, withHooks: true };
      try {
        await git([...UNSPLIT, 'commit', ...flags], options);
      } catch (error) {
        await settleIndex(repo);
        throw error instanceof GitError ? explainRejection(error) : error;
      }
      return settleIndex(repo);
    });
    return id ? { ...nothing, id, files: await filesChanged(repo, id) } : nothing;
  });
}

async function stagedRemovals(repo: Repository): Promise<Set<string>> {
  const flags = ['--cached', '-z', '--name-only', '--no-renames', '--no-relative', '--diff-filter=D'];
  const names = await listPaths(['diff', ...flags, ...scope(repo)], { cwd: repo.top });
  return new Set(names.map((name) => toProject(repo, name)));
}

/** Makes the index copy hold HEAD plus the changes. False if that is just HEAD again. */
async function stage(
  repo: Repository,
  index: string,
  head: string | null,
  changes: readonly Change[],
): Promise<boolean> {
  const options = { cwd: repo.top, env: { GIT_INDEX_FILE: index } };
  const run = (args: string[], input?: string): Promise<string> => git([...UNSPLIT, ...args], { ...options, input });
  const paths = (wanted: (change: Change) => boolean): string =>
    joinPaths(changes.filter(wanted).map((change) => fromProject(repo, change.path)));

  if (changes.some((change) => change.stagedApart)) {
    const staged = { tree: (await run(['write-tree'])).trim(), skipped: [] };
    await pinTree(repo, { ...staged, label: 'Staged before a checkpoint', fingerprint: null, features: null });
  }
  await run(head ? ['read-tree', '--reset', head] : ['read-tree', '--empty']);
  await run(
    ['update-index', '--force-remove', '-z', '--stdin'],
    paths((change) => change.kind === 'deleted'),
  );
  await run(
    ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'],
    paths((change) => change.kind !== 'deleted'),
  );
  return (await run(['diff', '--cached', '--name-only', '--no-renames'])) !== '';
}

function explainRejection({ output }: GitError): BatonError {
  const cause = /failed to sign|gpg failed|failed to write commit object/i.test(output)
    ? 'git could not sign the commit. Unlock or mend your signing key'
    : 'git rejected the commit, most likely through a hook. Mend what it reports';
  return new BatonError('failed', `${cause}, ${THEN_COMMIT} Your files and staging are intact.`, output);
}

/** Finishes a checkpoint that was killed after its commit. It leaves one that is still running alone. */
export async function finishInterruptedCheckpoint(repo: Repository): Promise<void> {
  if (!existsSync(markerOf(repo))) return;
  try {
    await withLock(lockOf(repo), () => settleIndex(repo), 0);
  } catch (error) {
    if (!(error instanceof BatonError) && !isReadOnly(error)) throw error;
  }
}

/** If the marked checkpoint was committed, brings the real index up to it, and returns its id. */
async function settleIndex(repo: Repository): Promise<string | null> {
  const marker = tryParse((await ifExists(readFile(markerOf(repo), 'utf8'))) ?? '');
  if (marker === undefined) return null;
  const options = { cwd: repo.top };
  const head = await ask(['rev-parse', '-q', '--verify', 'HEAD'], options);
  const parent = await ask(['rev-parse', '-q', '--verify', 'HEAD^'], options);
  const committed = head !== undefined && parent === stringAt(marker, 'before');
  // A hook may have added files of its own.
  const names = new Set(
    committed ? [...arrayAt(marker, 'paths').map(String), ...(await filesChanged(repo, head))] : [],
  );
  // With no paths, git would reset them all.
  if (committed && names.size > 0) {
    const input = joinPaths([...names].map((name) => fromProject(repo, name)));
    await gitPatiently(
      ['--literal-pathspecs', 'reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul', head],
      { ...options, input, unkillable: true },
    ).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      throw new BatonError(
        'blocked',
        `The checkpoint is committed, but git’s index is locked. When no git is running, delete ${path.join(repo.gitDir, 'index.lock')}; the next Baton command then brings the index up to date.`,
        error.output,
      );
    });
  }
  await rm(markerOf(repo), { force: true });
  return committed ? head : null;
}

function markerOf(repo: Repository): string {
  return path.join(repo.privateDir, 'checkpoint.json');
}

function lockOf(repo: Repository): string {
  return path.join(repo.privateDir, 'checkpoint.lock');
}
