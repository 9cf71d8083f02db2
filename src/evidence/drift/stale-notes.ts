// Counts the commits to code since the notes last changed.
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { isWithin, realName } from '../../base/paths';
import { commitsWithFiles, DEPTH, isHandoff, type Commit } from '../../git/history';
import type { Project } from '../../git/project';
import { fromProject, scope, toProject, type Repository } from '../../git/repository';
import { listSnapshots } from '../../git/snapshot';
import { isIgnored, type TreeStatus } from '../../git/status';
import { diffTrees, readBlob } from '../../git/trees';
import { readRecord, recordRef } from '../../git/version-record';
import type { HandoffRecord } from '../../journal/events';
import type { Progress } from '../../notes/progress/read';
import { stateFileNames, type StateFiles } from '../../notes/state-files';

export interface Situation extends StateFiles {
  project: Project;
  git: (TreeStatus & { commits: Commit[] }) | undefined;
}

const DOCUMENT =
  /\.(?:md|mdx|markdown|rst|adoc)$|^(?:docs?|\.baton|memory-bank)\/|(?:^|\/)(?:licen[cs]e|notice|authors|changelog|readme)(?:\.txt)?$/i;
const BUILD_TEXT = /(?:requirements|constraints|CMakeLists)[^/]*\.txt$/;

export interface Lag {
  count: number;
  /** The count stopped at `DEPTH` commits. */
  isMore: boolean;
}

/** Of several files of notes, the one that was written last. */
export function liveNotes({ progress, otherNotes }: StateFiles): Progress | undefined {
  return progress && otherNotes.reduce((live, other) => (other.lastOrder > live.lastOrder ? other : live), progress);
}

/** Undefined if the notes are not behind. */
export async function commitsBehind(situation: Situation, last: HandoffRecord | undefined): Promise<Lag | undefined> {
  const { project, git } = situation;
  const progress = liveNotes(situation);
  const { repo, root } = project;
  if (!repo || !git?.head || !progress) return undefined;
  const { file } = progress;
  const notes = await realName(root, file);
  const stateFiles = new Set(stateFileNames(situation));
  const isCode = (name: string): boolean =>
    !DOCUMENT.test(name) &&
    !isWithin(name, stateFiles) &&
    (!name.endsWith('.txt') || name.includes('/') || BUILD_TEXT.test(name));
  const handoff = git.commits.find(isHandoff);
  if (handoff?.id === git.head) return undefined;

  const isUncommitted = git.changes.some((change) => change.path === notes) || (await isIgnored(repo, notes));
  const since = isUncommitted ? await sinceWritten(repo, root, notes) : [];
  const range = [git.head, ...since, ...(handoff ? [`^${handoff.id}`] : [])];
  const recent = await commitsWithFiles(repo, range);
  if (recent[0]?.id === git.head && recent[0].files.includes(notes)) return undefined;
  const updates = recent.filter(({ files }) => files.includes(notes)).map(({ id }) => `^${id}`);
  const later = updates.length > 0 ? await commitsWithFiles(repo, [...range, ...updates]) : recent;
  const unseen = later.length > 0 ? await changedSinceHandoff(repo, git.head, last) : undefined;
  const count = later.filter(({ files }) => files.some((name) => isCode(name) && (unseen?.has(name) ?? true))).length;
  return count > 0 ? { count, isMore: later.length === DEPTH } : undefined;
}

/** Limits a log to the commits after notes that no commit holds. Git's times are whole seconds. */
async function sinceWritten(repo: Repository, root: string, notes: string): Promise<string[]> {
  const [file, name] = [path.join(root, notes), fromProject(repo, notes)];
  const [version] = await readRecord(repo, ['--max-count=1', recordRef(repo, 'latest')], [name]);
  const { mtimeMs } = await stat(file);
  // A file that was only touched is as old as its version. A version is dated by the youngest of its files.
  const isRecorded =
    version &&
    Date.parse(version.time) <= mtimeMs &&
    (await readBlob(repo, `${version.id}:${name}`))?.equals(await readFile(file));
  if (!isRecorded) return [`--max-age=${Math.ceil(mtimeMs / 1000)}`];
  const { Head: head } = version.trailers;
  return [`--max-age=${Date.parse(version.time) / 1000}`, ...(head ? ['--ignore-missing', `^${head}`] : [])];
}

/** After a handoff that made no commit, the user commits the work that the notes tell of already. */
async function changedSinceHandoff(
  repo: Repository,
  head: string,
  last: HandoffRecord | undefined,
): Promise<Set<string> | undefined> {
  const snapshot = last?.commit === null && (await listSnapshots(repo)).find(({ id }) => id === last.snapshot);
  if (!snapshot) return undefined;
  return new Set((await diffTrees(repo, snapshot.tree, head, scope(repo))).map(({ name }) => toProject(repo, name)));
}
