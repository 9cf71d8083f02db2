// What a restore can go back to.
import { BatonError } from '../base/errors';
import { oneLine } from '../base/text';
import { readCommits, recentCommits, resolveCommit, shortId, unmergedBranches, type Commit } from '../git/history';
import { requireRepository, type Project } from '../git/project';
import type { Request } from '../git/restore/plan';
import { toProject, type Repository } from '../git/repository';
import { listPaths } from '../git/run';
import { listSnapshots, shortSnapshotId, type Snapshot } from '../git/snapshot';
import { storeAlone } from '../git/store';
import { readRecordedVersion } from '../git/version-record';
import { readJournal, type Journal } from '../journal/journal';
import { readStateFiles } from '../notes/state-files';
import { notCode } from './code';
import { greenVerdicts } from './snapshots';

const SHORTEST_ID = 4;

export interface RestorePoint extends Pick<Request, 'source' | 'undoes'> {
  id: string;
  /** For people: its id and label. */
  name: string;
  /** The commit that it builds on. */
  base: string | null;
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
    return { ...snapshotPoint(snapshot), undoes: last?.safety === snapshot.id ? new Set(last.files) : undefined };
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

/** The state before the last restore, for the files that it changed. */
export async function undoPoint(project: Project): Promise<RestorePoint> {
  const last = (await readJournal(project)).latest('restore')?.data;
  if (!last) throw new BatonError('failed', 'Nothing has been restored here, so there is nothing to undo.');
  return { ...(await pointNamed(project, last.safety)), only: last.files };
}

/** What an interrupted restore still has to do. */
export async function resumePoint(project: Project): Promise<RestorePoint> {
  const last = (await readJournal(project)).latest('restore')?.data;
  if (!last?.process) throw new BatonError('failed', 'No restore was interrupted here.');
  return { ...(await pointNamed(project, last.target)), only: last.files, undoes: new Set(last.files) };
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
    source: snapshot,
  };
}

async function versionPoint(repo: Repository, { id }: Commit): Promise<RestorePoint> {
  const files = await listPaths(['ls-tree', '-r', '-z', '--name-only', id], storeAlone(repo));
  const only = files.map((file) => toProject(repo, file));
  return { id, name: `version ${shortId(id)} of the notes`, base: null, source: { tree: id, skipped: [] }, only };
}

function commitPoint({ id, parents, subject }: Commit): RestorePoint {
  return { id, name: `commit ${shortId(id)} (${subject})`, base: parents[0] ?? null, source: { commit: id } };
}
