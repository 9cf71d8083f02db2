// The code's fingerprint: the work tree without the state files. Equal fingerprints mean equal bytes in every file held.
import { STATE_KINDS } from '../base/config';
import { isReadOnly } from '../base/errors';
import { realName } from '../base/paths';
import { captureTree, type Capture } from '../git/capture';
import type { Project } from '../git/project';
import { fromProject, toProject, type Repository } from '../git/repository';
import { GitError } from '../git/run';
import { diffTrees, treeWithout } from '../git/trees';
import { defaultName } from '../notes/candidates';
import { readStateFiles, stateFileNames, type StateFiles } from '../notes/state-files';

/** The state files, what their links point to, and those that a handoff may yet create. */
export async function notCode({ root }: Project, state: StateFiles): Promise<string[]> {
  const names = [...stateFileNames(state), ...STATE_KINDS.map(defaultName)];
  return [...new Set([...names, ...(await Promise.all(names.map((name) => realName(root, name))))])];
}

export async function fingerprintOf(
  project: Project,
  repo: Repository,
  state: StateFiles,
  { tree }: Capture,
): Promise<string> {
  return treeWithout(
    repo,
    tree,
    (await notCode(project, state)).map((name) => fromProject(repo, name)),
  );
}

export function codeFingerprint(project: Project, state: StateFiles): Promise<string | null> {
  return wherePossible(project, async (repo) => fingerprintOf(project, repo, state, await captureTree(repo)));
}

/** Null if either fingerprint is unknown. */
export function isSameCode(one: string | null, other: string | null): boolean | null {
  return one === null || other === null ? null : one === other;
}

/** The files in which the code now differs from a fingerprint. */
export async function changedSince(project: Project, fingerprint: string | null): Promise<string[]> {
  const { repo } = project;
  const now = fingerprint && (await codeFingerprint(project, await readStateFiles(project)));
  if (!repo || !now || now === fingerprint) return [];
  return (await diffTrees(repo, fingerprint, now)).map(({ name }) => toProject(repo, name));
}

/** Null where the work tree cannot be stored: without git, or where git's directory is read-only. */
export async function wherePossible<T>({ repo }: Project, work: (repo: Repository) => Promise<T>): Promise<T | null> {
  try {
    return repo ? await work(repo) : null;
  } catch (error) {
    if (error instanceof GitError || isReadOnly(error)) return null;
    throw error;
  }
}
