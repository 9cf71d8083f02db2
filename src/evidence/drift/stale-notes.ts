// Counts the commits to code since the notes last changed.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { isWithin, realName } from '../../base/paths';
import { commitsWithFiles, DEPTH, type Commit } from '../../git/history';
import type { Project } from '../../git/project';
import { isIgnored, type TreeStatus } from '../../git/status';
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

/** Undefined if the notes are not behind. */
export async function commitsBehind(situation: Situation): Promise<Lag | undefined> {
  const { project, git, progress } = situation;
  const { repo, root } = project;
  if (!repo || !git?.head || !progress) return undefined;
  const { file } = progress;
  const notes = await realName(root, file);
  const stateFiles = new Set(stateFileNames(situation));
  const isCode = (name: string): boolean =>
    !DOCUMENT.test(name) &&
    !isWithin(name, stateFiles) &&
    (!name.endsWith('.txt') || name.includes('/') || BUILD_TEXT.test(name));
  const handoff = git.commits.find(({ trailers }) => trailers.Checkpoint === 'handoff');
  if (handoff?.id === git.head) return undefined;

  // Git does not know when uncommitted notes were written. Its times are whole seconds.
  const isUncommitted = git.changes.some((change) => change.path === notes) || (await isIgnored(repo, notes));
  const since = isUncommitted ? [`--max-age=${Math.ceil((await stat(path.join(root, file))).mtimeMs / 1000)}`] : [];
  const range = [git.head, ...since, ...(handoff ? [`^${handoff.id}`] : [])];
  const recent = await commitsWithFiles(repo, range);
  if (recent[0]?.id === git.head && recent[0].files.includes(notes)) return undefined;
  const updates = recent.filter(({ files }) => files.includes(notes)).map(({ id }) => `^${id}`);
  const later = updates.length > 0 ? await commitsWithFiles(repo, [...range, ...updates]) : recent;
  const count = later.filter(({ files }) => files.some(isCode)).length;
  return count > 0 ? { count, isMore: later.length === DEPTH } : undefined;
}
