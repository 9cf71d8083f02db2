// Finds the snapshot, commit or version of the notes to restore.
import path from 'node:path';
import { CONFIG_FILE } from '../base/config-defaults';
import { BatonError } from '../base/errors';
import { msg, type Text } from '../base/message';
import { oneLine } from '../base/text';
import { listPaths } from '../git/exec';
import { readCommits, recentCommits, resolveCommit, shortId, unmergedBranches, type Commit } from '../git/history';
import { requireRepository, type Project } from '../git/project';
import { currentBranch, headCommit } from '../git/refs';
import { toProject, type Repository } from '../git/repository';
import type { RestoreOrigin } from '../git/restore/incoming';
import type { RestoreRequest } from '../git/restore/plan';
import { listSnapshots, shortSnapshotId, type Snapshot } from '../git/snapshot';
import { inStoreOnly } from '../git/store';
import { readRecordedVersion } from '../git/version-record';
import type { RestoreRecord, RestoreUndo } from '../journal/evidence-records';
import { readJournal, type Journal } from '../journal/journal';
import { readStateFiles } from '../notes/state-files';
import { nonCodeFiles } from './fingerprint';
import { greenVerdicts } from './snapshots';

export const SETTINGS_FOLDER = path.posix.dirname(CONFIG_FILE);

const SHORTEST_ID = 4;

export interface RestorePoint extends Pick<RestoreRequest, 'source' | 'undoes' | 'spares' | 'named'> {
  id: string;
  /** The id and label, for display. */
  name: Text;
  /** The commit that it builds on. */
  base: string | null;
  /** Where HEAD was at that time. */
  start?: RestoreOrigin;
  /** Keeps the changes that pulls and merges have brought in since then. */
  keepsArrivals?: boolean;
  /** The restore that this one undoes. */
  undoing?: RestoreUndo;
  /** Files and folders that stay as they are. */
  except?: readonly string[];
  /** If set, nothing else is restored. */
  only?: readonly string[];
}

/** Finds a snapshot or a version of the ignored state files by id prefix, or a commit by any git revision. */
export async function findRestorePoint(project: Project, name: string): Promise<RestorePoint> {
  const repo = requireRepository(project);
  const all = name.length >= SHORTEST_ID ? await listSnapshots(repo) : [];
  const [snapshot, ...others] = all.filter(({ id }) => id.startsWith(name));
  if (others.some(({ id }) => id !== snapshot?.id)) {
    throw new BatonError('usage', msg`Several snapshots have an id that starts with ${name}. Use a longer prefix.`);
  }
  if (snapshot) {
    const last = (await readJournal(project)).latest('restore')?.data;
    const undone = [last?.rest, last].find((record) => record?.safety === snapshot.id);
    // A reused snapshot still names the commit at which it was first taken.
    const point = snapshotPoint({ ...snapshot, head: undone?.head ?? snapshot.head });
    return { ...point, undoes: undone && new Set(undone.files) };
  }
  const id = await resolveCommit(repo, name);
  const [commit] = id === undefined ? [] : await readCommits(repo, ['--max-count=1', id]);
  if (commit) return commitPoint(commit);
  const version = /^[0-9a-f]+$/.test(name) ? await readRecordedVersion(repo, name) : undefined;
  if (version) return versionPoint(repo, version);
  throw new BatonError(
    'usage',
    msg`There is no snapshot or commit “${oneLine(name)}” here. Run \`baton snapshots\` to see what can be restored.`,
  );
}

/** The files that the last restore changed, as they were before it. After a partial undo, only the remaining files. */
export async function undoPoint(project: Project): Promise<RestorePoint> {
  const last = (await readJournal(project)).latest('restore')?.data;
  if (!last) throw new BatonError('failed', msg`Nothing has been restored here, so there is nothing to undo.`);
  const undoing = nextToUndo(last);
  await requireSameBranch(project, undoing);
  return { ...(await findRestorePoint(project, undoing.safety)), only: undoing.files, keepsArrivals: true, undoing };
}

function nextToUndo(last: RestoreRecord): RestoreUndo {
  const { safety, files, branch, head } = (last.process === null ? last.rest : undefined) ?? last;
  return { safety, files, branch, head };
}

async function requireSameBranch(project: Project, { branch }: RestoreUndo): Promise<void> {
  const now = (await currentBranch(requireRepository(project))) ?? null;
  if (branch === undefined || branch === now) return;
  throw new BatonError(
    'failed',
    branch === null
      ? msg`That restore was made on a detached HEAD, and a branch is checked out now, so nothing was changed. Run \`baton snapshots\` to see what can be restored.`
      : msg`That restore was made on branch ${branch}, so nothing was changed here. Switch to ${branch} first.`,
  );
}

/** What an interrupted restore still has to do. */
export async function resumePoint(project: Project): Promise<RestorePoint> {
  const last = (await readJournal(project)).latest('restore')?.data;
  if (!last?.process) throw new BatonError('failed', msg`No restore was interrupted here.`);
  await requireSameBranch(project, last);
  const merged = new Set(last.merged);
  return {
    ...(await findRestorePoint(project, last.target)),
    only: last.files,
    undoes: new Set(last.files),
    keepsArrivals: true,
    named: last.files.filter((name) => !merged.has(name)),
  };
}

/**
 * The newest code on which the check had no new failures, from another branch only if this one has none. The state
 * files are not restored, because they record what has happened since.
 */
export async function lastGreen(project: Project): Promise<RestorePoint> {
  const repo = requireRepository(project);
  const [snapshots, unmerged] = await Promise.all([listSnapshots(repo), unmergedBranches(repo)]);
  const green = greenVerdicts(await readJournal(project)).flatMap(({ key, data: { branch } }) => {
    const snapshot = snapshots.find(({ fingerprint }) => fingerprint === key);
    return snapshot
      ? [{ ...snapshotPoint(snapshot), elsewhere: [...unmerged.keys()].find((name) => name === branch) }]
      : [];
  });
  const here = green.find(({ elsewhere }) => elsewhere === undefined);
  // A fresh clone has no journal, but checkpoints carry their check.
  const commits = here || !(await headCommit(repo)) ? [] : await recentCommits(repo);
  const commit = commits.find(({ trailers }) => /^(?:passed \d+\/\d+|no-tests)$/.test(trailers.Check ?? ''));
  const [other] = green.map((found) => ({ ...found, name: msg`${found.name} of branch ${found.elsewhere ?? ''}` }));
  const point = here ?? (commit ? commitPoint(commit) : other);
  if (point) return { ...point, except: await nonCodeFiles(project, await readStateFiles(project)) };
  const remedy = project.config.autoSnapshots
    ? msg`Run the check while the code works, and Baton keeps that code.`
    : msg`Run the check while the code works, and take a snapshot.`;
  throw new BatonError(
    'failed',
    msg`No snapshot or checkpoint is known on which the check had no new failures. ${remedy}`,
  );
}

/** The check result for a snapshot's code, in the format of the `Baton-Check` trailer. */
export function checkOf({ fingerprint }: Snapshot, journal: Journal | undefined): string | null {
  return (fingerprint === null ? undefined : journal?.latest('verdict', fingerprint)?.data.result) ?? null;
}

function snapshotPoint(snapshot: Snapshot): RestorePoint {
  return {
    id: snapshot.id,
    name: msg`snapshot ${shortSnapshotId(snapshot.id)} (${snapshot.label})`,
    base: snapshot.head,
    start: { commit: snapshot.head, time: snapshot.time },
    source: snapshot,
  };
}

async function versionPoint(repo: Repository, { id }: Commit): Promise<RestorePoint> {
  const files = await listPaths(['ls-tree', '-r', '-z', '--name-only', id], inStoreOnly(repo));
  const only = files.map((file) => toProject(repo, file));
  const name = msg`version ${shortId(id)} of the notes`;
  return { id, name, base: null, source: { tree: id, skipped: [] }, only, named: only };
}

function commitPoint({ id, parents, subject, time }: Commit): RestorePoint {
  const name = msg`commit ${shortId(id)} (${subject})`;
  return { id, name, base: parents[0] ?? null, start: { commit: id, time }, source: { commit: id } };
}
