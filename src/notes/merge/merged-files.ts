// Which files Baton merges, and telling git so.
import { isReadOnly } from '../../base/errors';
import { realName } from '../../base/paths';
import { GitError } from '../../git/exec';
import { assignMergeDriver, defineMergeDriver } from '../../git/merge-driver';
import type { Project } from '../../git/project';
import { archiveName } from '../file-names';
import { fileFor, readStateFiles, type StateFiles } from '../state-files';
import { FINISHED_FOLDER, TASKS_FOLDER } from '../task/files';
import type { MergeKind } from './merge';

/** The files that Baton writes, and so may merge, by kind. */
export function mergedFiles(state: StateFiles): Map<string, MergeKind> {
  const { projectNotes, tasks, sources } = state;
  const notes = [projectNotes, ...tasks].map(({ file }) => file);
  const others = (['decisions', 'features'] as const).filter(
    (kind) => !sources[kind].owner && !sources[kind].isForeign,
  );
  return new Map<string, MergeKind>([
    ...notes.flatMap((file) => [[file, 'progress'] as const, [archiveName(file), 'archive'] as const]),
    ...others.map((kind) => [fileFor(state, kind), kind] as const),
  ]);
}

/** In private mode Baton writes no tracked file, so it merges none. In an agent's sandbox this does nothing. */
export async function addMergeDriver(project: Project): Promise<void> {
  if (!project.repo || project.isPrivate) return;
  try {
    await defineMergeDriver(project.repo);
    await addMergedFiles(project, await readStateFiles(project));
  } catch (error) {
    if (!(error instanceof GitError) && !isReadOnly(error)) throw error;
  }
}

/** Call it again from time to time, because the project may come to use other files. */
export async function addMergedFiles({ repo, root, isPrivate }: Project, state: StateFiles): Promise<void> {
  if (!repo || isPrivate) return;
  const own = [...mergedFiles(state).keys()].filter((file) => !file.startsWith(`${TASKS_FOLDER}/`));
  const files = await Promise.all(own.map((file) => realName(root, file)));
  await assignMergeDriver(repo, [...files, ...[TASKS_FOLDER, FINISHED_FOLDER].map((folder) => `${folder}/*.md`)]);
}
