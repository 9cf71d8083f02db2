// Turns a commit into what a snapshot of its checkout would hold.
import { isWithin } from '../../base/paths';
import type { Capture } from '../capture';
import { fromProject, scope, toProject } from '../repository';
import { REASONS } from '../screen';
import { addPaths, inStore, removePaths, writeTree } from '../store';
import { diffTrees, MODES } from '../trees';
import { checkOutFiltered, openTree, type Stage } from './stage';

/** A commit holds files as git's filters and line-end rules left them, so those that differ from `now` go back through these. */
export async function asCheckedOut(stage: Stage, commit: string, now: Capture): Promise<Capture> {
  const { repo } = stage;
  const differences = await diffTrees(repo, now.tree, commit, scope(repo));
  const submodules = differences.filter(({ after }) => after?.mode === MODES.submodule).map(({ name }) => name);
  // What is left out today cannot be compared, and git's own tools tell whether it differs from a commit.
  const untouchable = new Set([...submodules, ...now.skipped.map(({ path }) => fromProject(repo, path))]);
  const changed = differences.filter(({ name }) => !isWithin(name, untouchable));
  const written = changed.filter(({ after }) => after).map(({ name }) => name);

  const files = await checkOutFiltered(stage, commit, written);
  const { index } = await openTree(stage, now.tree);
  const options = inStore(repo, index, files);
  await removePaths(
    changed.filter(({ before }) => before).map(({ name }) => name),
    options,
  );
  await addPaths(written, options);
  return {
    tree: await writeTree(options),
    skipped: submodules.map((name) => ({ path: toProject(repo, name), reason: REASONS.repository })),
  };
}
