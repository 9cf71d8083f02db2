// Finds the notes that the packages of a monorepo keep for themselves.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { hasConfig } from '../../base/config';
import { parentsOf } from '../../base/paths';
import { excludedNames } from '../../git/exclude';
import { PRIVATE_FOLDER } from '../../git/private-mode';
import type { Project } from '../../git/project';
import { scopedTo } from '../../git/repository';
import { MANIFEST } from '../../git/screen';
import type { WorkTreeChange } from '../../git/status';
import type { Journal } from '../../journal/journal';
import { FOLDERS, namesLike } from '../file-names';
import { readNextStep } from '../next-step';
import type { Item } from '../progress/item';
import { notesInUse, type StateFiles } from '../state-files';
import { choicesOf, taskOf } from '../task/current';
import { listTasks, type Task } from '../task/files';
import { hasNotesName, trackedNotes } from './search';

export interface PackageNotes {
  /** Both are relative to the project. */
  folder: string;
  file: string;
  next: Pick<Item, 'text' | 'line'> | null;
}

const MAX_PACKAGES = 30;

/** `untracked` are more paths to consider, since no folder is searched. */
export async function findPackageNotes(
  { root, repo }: Project,
  untracked: readonly string[] = [],
): Promise<Omit<PackageNotes, 'next'>[]> {
  if (!repo) return [];
  const names = namesLike('progress', '').map((name) => name.toLowerCase());
  const files = [...excludedNames(repo, 'private'), ...(await trackedNotes(root, repo)), ...untracked].filter(
    (file) =>
      names.includes(path.posix.basename(file).toLowerCase()) &&
      hasNotesName(file) &&
      existsSync(path.join(root, file)),
  );
  const packages = new Map<string, string>();
  for (const file of files) {
    const places = [...FOLDERS, PRIVATE_FOLDER].map((place) => path.posix.join(place, path.posix.basename(file)));
    const folder = parentsOf(file).find(
      (parent) => places.includes(file.slice(parent.length + 1)) && isPackage(path.join(root, parent)),
    );
    if (folder !== undefined && !packages.has(folder)) packages.set(folder, file);
  }
  return [...packages.keys()]
    .sort()
    .slice(0, MAX_PACKAGES)
    .map((folder) => ({ folder, file: packages.get(folder) ?? '' }));
}

function isPackage(folder: string): boolean {
  const hasManifest =
    !FOLDERS.includes(path.basename(folder)) && readdirSync(folder).some((name) => MANIFEST.test(name));
  return hasManifest || hasConfig(folder);
}

/** Leaves out the notes that the project itself uses. */
export async function readPackageNotes(
  project: Project,
  state: StateFiles,
  journal: Journal | undefined,
  changes: readonly WorkTreeChange[] = [],
): Promise<PackageNotes[]> {
  const inUse = [...notesInUse(state), ...state.sharedNotes].map(({ file }) => file);
  const found = await findPackageNotes(
    project,
    changes.map((change) => change.path),
  );
  const packages = found.filter(({ file }) => !inUse.includes(file));
  return Promise.all(
    packages.map(async ({ folder, file: own }) => {
      const task = await taskOfPackage(project, folder, journal);
      const file = task ? `${folder}/${task.file}` : own;
      return { folder, file, next: await readNextStep(project, [file]) };
    }),
  );
}

async function taskOfPackage(
  project: Project,
  folder: string,
  journal: Journal | undefined,
): Promise<Task | undefined> {
  const root = path.join(project.root, folder);
  const tasks = await listTasks({ ...project, root });
  if (!project.repo || tasks.length === 0) return undefined;
  return taskOf(await choicesOf(project, { tasks, journal: journal?.of(scopedTo(project.repo, root).worktree) }));
}
