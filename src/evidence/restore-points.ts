// What a restore can go back to.
import path from 'node:path';
import { CONFIG_FILE } from '../base/config';
import { BatonError } from '../base/errors';
import { oneLine } from '../base/text';
import {
  currentBranch,
  readCommits,
  recentCommits,
  resolveCommit,
  shortId,
  unmergedBranches,
  type Commit,
} from '../git/history';
import { requireRepository, type Project } from '../git/project';
import type { Start } from '../git/restore/arrivals';
import type { Request } from '../git/restore/plan';
import { toProject, type Repository } from '../git/repository';
import { listPaths } from '../git/run';
import { listSnapshots, shortSnapshotId, type Snapshot } from '../git/snapshot';
import { storeAlone } from '../git/store';
import { readRecordedVersion } from '../git/version-record';
import { readJournal, type Journal } from '../journal/journal';
import type { RestoreRecord, Undoable } from '../journal/restore-records';
import { readStateFiles } from '../notes/state-files';
import { notCode } from './code';
import { greenVerdicts } from './snapshots';

export const SETTINGS_FOLDER = path.posix.dirname(CONFIG_FILE);

const SHORTEST_ID = 4;

export interface RestorePoint extends Pick<Request, 'source' | 'undoes' | 'spares' | 'named'> {
  id: string;
  /** For people: its id and label. */
  name: string;
  /** The commit that it builds on. */
  base: string | null;
  /** Where HEAD stood at that time. */
  start?: Start;
  /** What pulls and merges have brought in since then stays. */
  keepsArrivals?: boolean;
  /** The restore that this one undoes. */
  undoing?: Undoable;
  /** Files and folders that stay as they are. */
  except?: readonly string[];
  /** If set, nothing else is restored. */
  only?: readonly string[];
}

/** A snapshot or a version of the ignored state files by the start of its id, or a commit by any name that git knows. */
export async function pointNamed(project: Project, name: string): Promise<RestorePoint> {
  const repo = requireRepository(project);
  const all = name.length >= SHORTEST_ID ? await listSnapshots(repo) : [];
  const [snapshot, ...others] = all.filter(({ id }) => id.startsWith(name));
  if (others.some(({ id }) => id !== snapshot?.id)) {
    throw new BatonError('usage', `Several snapshots have an id that starts with ${name}. Give more of it.`);
  }
  if (snapshot) {
    const last = (await readJournal(project)).latest('restore')?.data;
    const undone = [last?.rest, last].find((record) => record?.safety === snapshot.id);
    // A snapshot that was reused names the commit of its first time.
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
    `There is no snapshot or commit “${oneLine(name)}” here. \`baton snapshots\` lists those that can be restored.`,
  );
}

/** The state before the last restore, for the files that it changed. After the undo of some of them, for the rest. */
export async function undoPoint(project: Project): Promise<RestorePoint> {
  const last = (await readJournal(project)).latest('restore')?.data;
  if (!last) throw new BatonError('failed', 'Nothing has been restored here, so there is nothing to undo.');
  const undoing = nextToUndo(last);
  await requireSameBranch(project, undoing);
  return { ...(await pointNamed(project, undoing.safety)), only: undoing.files, keepsArrivals: true, undoing };
}

function nextToUndo(last: RestoreRecord): Undoable {
  const { safety, files, branch, head } = (last.process === null ? last.rest : undefined) ?? last;
  return { safety, files, branch, head };
}

async function requireSameBranch(project: Project, { branch }: Undoable): Promise<void> {
  const now = (await currentBranch(requireRepository(project))) ?? null;
  if (branch === undefined || branch === now) return;
  throw new BatonError(
    'failed',
    branch === null
      ? 'That restore was made on a detached HEAD, and a branch is checked out now, so nothing was changed. `baton snapshots` lists what can be restored.'
      : `That restore was made on branch ${branch}, so nothing was changed here. Switch to ${branch} first.`,
  );
}

/** What an interrupted restore still has to do. */
export async function resumePoint(project: Project): Promise<RestorePoint> {
  const last = (await readJournal(project)).latest('restore')?.data;
  if (!last?.process) throw new BatonError('failed', 'No restore was interrupted here.');
  await requireSameBranch(project, last);
  const merged = new Set(last.merged);
  return {
    ...(await pointNamed(project, last.target)),
    only: last.files,
    undoes: new Set(last.files),
    keepsArrivals: true,
    named: last.files.filter((name) => !merged.has(name)),
  };
}

/**
 * The newest code on which the check had no new failures; another branch's only if this one has none. The state files
 * stay: they know what has happened since.
 */
export async function lastGreen(project: Project): Promise<RestorePoint> {
  const repo = requireRepository(project);
  const [snapshots, unmerged] = await Promise.all([listSnapshots(repo), unmergedBranches(repo)]);
  const green = greenVerdicts(await readJournal(project)).flatMap(({ key, data: { branch } }) => {
    const snapshot = snapshots.find(({ fingerprint }) => fingerprint === key);
    return snapshot ? [{ ...snapshotPoint(snapshot), elsewhere: unmerged.find((name) => name === branch) }] : [];
  });
  const here = green.find(({ elsewhere }) => elsewhere === undefined);
  // A fresh clone has no journal, but checkpoints carry their check.
  const commits = here || !(await resolveCommit(repo, 'HEAD')) ? [] : await recentCommits(repo);
  const commit = commits.find(({ trailers }) => /^(?:passed \d+\/\d+|no-tests)$/.test(trailers.Check ?? ''));
  const [other] = green.map((found) => ({ ...found, name: `${found.name} of branch ${found.elsewhere ?? ''}` }));
  const point = here ?? (commit ? commitPoint(commit) : other);
  if (point) return { ...point, except: await notCode(project, await readStateFiles(project)) };
  throw new BatonError(
    'failed',
    `No snapshot or checkpoint is known on which the check had no new failures. Run the check while the code works, and ${project.config.autoSnapshots ? 'Baton keeps that code' : 'take a snapshot'}.`,
  );
}

/** What the check said of the code in a snapshot, in the words of the `Baton-Check` trailer. */
export function checkOf({ fingerprint }: Snapshot, journal: Journal | undefined): string | null {
  return (fingerprint === null ? undefined : journal?.latest('verdict', fingerprint)?.data.result) ?? null;
}

function snapshotPoint(snapshot: Snapshot): RestorePoint {
  return {
    id: snapshot.id,
    name: `snapshot ${shortSnapshotId(snapshot.id)} (${snapshot.label})`,
    base: snapshot.head,
    start: { commit: snapshot.head, time: snapshot.time },
    source: snapshot,
  };
}

async function versionPoint(repo: Repository, { id }: Commit): Promise<RestorePoint> {
  const files = await listPaths(['ls-tree', '-r', '-z', '--name-only', id], storeAlone(repo));
  const only = files.map((file) => toProject(repo, file));
  return {
    id,
    name: `version ${shortId(id)} of the notes`,
    base: null,
    source: { tree: id, skipped: [] },
    only,
    named: only,
  };
}

function commitPoint({ id, parents, subject, time }: Commit): RestorePoint {
  return {
    id,
    name: `commit ${shortId(id)} (${subject})`,
    base: parents[0] ?? null,
    start: { commit: id, time },
    source: { commit: id },
  };
}
