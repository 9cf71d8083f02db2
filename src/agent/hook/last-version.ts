// The feature list as a session last saw it. An entry is guarded from the commit that adds it, so this is what notices
// the loss of one that was never committed.
import { realName } from '../../base/paths';
import { compareLists, type Violation } from '../../evidence/guard/compare';
import { storedVersion } from '../../evidence/guard/version';
import { currentBranch, isAncestor, resolveCommit } from '../../git/history';
import type { Project } from '../../git/project';
import type { Repository } from '../../git/repository';
import { ask } from '../../git/run';
import { createStore, storeAlone } from '../../git/store';
import type { Feature } from '../../notes/features/feature';

export interface LastVersion {
  /** Undefined if there was no list. */
  blob: string | undefined;
  head: string | undefined;
  branch: string | undefined;
}

export async function storeVersion({ root }: Project, repo: Repository, file: string): Promise<LastVersion> {
  await createStore(repo);
  const [blob, head, branch] = await Promise.all([
    ask(['hash-object', '-w', '--no-filters', '--', await realName(root, file)], { ...storeAlone(repo), cwd: root }),
    resolveCommit(repo, 'HEAD'),
    currentBranch(repo),
  ]);
  return { blob, head, branch };
}

/** False if another commit has been checked out since, which brings its own list. */
export async function isSameLine(repo: Repository, last: LastVersion, now: LastVersion): Promise<boolean> {
  if (last.branch !== now.branch) return false;
  return last.head === now.head || last.head === undefined || (await isAncestor(repo, last.head, now.head ?? 'HEAD'));
}

/** An entry that is not committed yet is a draft, which may still be reworded. */
export async function lostSince(
  project: Project,
  repo: Repository,
  file: string,
  last: LastVersion,
  now: LastVersion,
  items: readonly Feature[],
): Promise<Violation[]> {
  if (last.blob === undefined || last.blob === now.blob) return [];
  const before = (await storedVersion(project, repo, file, last.blob))?.items ?? [];
  return compareLists(before, items).filter(({ kind }) => kind === 'deleted' || last.head !== now.head);
}
