// The code's fingerprint: the tree that git would store of the work tree, without the state files and commands' output.
import { STATE_KINDS } from '../base/config';
import { isReadOnly } from '../base/errors';
import { isWithin, realName } from '../base/paths';
import type { Capture } from '../git/capture';
import type { Project } from '../git/project';
import { fromProject, toProject, type Repository } from '../git/repository';
import { GitError } from '../git/run';
import { diffTrees, treeWithout } from '../git/trees';
import { workTreeId } from '../git/work-tree-id';
import { defaultName } from '../notes/candidates';
import { readStateFiles, stateFileNames, type StateFiles } from '../notes/state-files';
import { addOutputs, outputsAmong, readOutputs } from './outputs';

/** The state files, what their links point to, and those that a handoff may yet create. */
export async function notCode({ root }: Project, state: StateFiles): Promise<string[]> {
  const names = [...stateFileNames(state), ...STATE_KINDS.map(defaultName)];
  return [...new Set([...names, ...(await Promise.all(names.map((name) => realName(root, name))))])];
}

/** Stands for the bytes of the code that a snapshot holds. It is compared only with other snapshots'. */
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
  return wherePossible(project, async (repo) => {
    const [notes, outputs] = await Promise.all([notCode(project, state), readOutputs(repo)]);
    const inRepo = (names: string[]): string[] => names.map((name) => fromProject(repo, name));
    return workTreeId(repo, { always: inRepo([...notes, ...outputs.files]), untracked: inRepo(outputs.folders) });
  });
}

/** Null if either fingerprint is unknown. */
export function isSameCode(one: string | null, other: string | null): boolean | null {
  return one === null || other === null ? null : one === other;
}

export interface TestedCode {
  /** If the code changed under the command, this equals no code's: nobody knows which of the two was tested. */
  fingerprint: string | null;
  /** The files that changed meanwhile, apart from the command's own output. */
  moved: string[];
}

/** The code that a command has just run on. `before` is the fingerprint at its start, and `reports` are files that it wrote. */
export async function testedCode(
  project: Project,
  before: string | null,
  command: string,
  reports: readonly string[] = [],
): Promise<TestedCode> {
  if (before === null) return { fingerprint: null, moved: [] };
  const state = await readStateFiles(project);
  const tested = await wherePossible(project, async (repo): Promise<TestedCode | null> => {
    const since = async (): Promise<{ after: string | null; changed: { name: string; isDeleted: boolean }[] }> => {
      const after = await codeFingerprint(project, state);
      const differences = after === null || after === before ? [] : await diffTrees(repo, before, after);
      return { after, changed: differences.map((one) => ({ name: toProject(repo, one.name), isDeleted: !one.after })) };
    };
    let { after, changed } = await since();
    if (changed.length === 0) return after === null ? null : { fingerprint: after, moved: [] };
    const found = await outputsAmong(repo, changed, command, reports);
    if (found.files.length + found.folders.length > 0) {
      await addOutputs(repo, found);
      ({ after, changed } = await since());
    }
    const outputs = new Set([...found.files, ...found.folders]);
    const moved = changed.map(({ name }) => name).filter((name) => !isWithin(name, outputs));
    return after === null ? null : { fingerprint: moved.length > 0 ? `${before}..${after}` : after, moved };
  });
  return tested ?? { fingerprint: null, moved: [] };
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
