// Puts files back as a snapshot or a commit holds them. It moves no branch, and leaves the index alone.
import { BatonError } from '../base/errors';
import { entryAt, isWithin } from '../base/paths';
import { identityOf } from '../base/process';
import { resolveCommit } from '../git/history';
import { requireRepository, type Project } from '../git/project';
import { fromProject, scope, toProject, type Repository } from '../git/repository';
import { applyPlan } from '../git/restore/apply';
import { planRestore, type Plan, type Request } from '../git/restore/plan';
import { withStage } from '../git/restore/stage';
import { ask, git } from '../git/run';
import type { Skipped } from '../git/screen';
import { seeingStore } from '../git/store';
import { diffTrees, emptyTree, type Difference } from '../git/trees';
import { appendEvent, openJournalForWriting } from '../journal/journal';
import type { RestorePoint } from './restore-points';
import { takeSnapshot } from './snapshots';

export const INTERRUPTED =
  'A restore was interrupted, so some files are old and some new. Finish it with `baton restore --continue`, or undo it with `baton restore --undo`.';

export interface FileChange extends Omit<Difference, 'name'> {
  path: string;
  action: 'create' | 'overwrite' | 'delete';
}

export interface Restoration {
  changes: FileChange[];
  /** What differs, and stays as it is. */
  left: Skipped[];
}

/** Narrows a restore to files and folders that the user named. */
export async function narrowed(project: Project, point: RestorePoint, names: readonly string[]): Promise<RestorePoint> {
  const repo = requireRepository(project);
  for (const name of names) {
    const inRepo = fromProject(repo, name);
    const isKnown =
      !/^\.\.(?:\/|$)/.test(name) &&
      (entryAt(repo.top, inRepo) ?? (await ask(['cat-file', '-e', `${point.id}:${inRepo}`], seeingStore(repo)))) !==
        undefined;
    if (!isKnown) throw new BatonError('usage', `${name} is neither in the project nor in ${point.name}.`);
  }
  if (names.length === 0 || names.includes('')) return point;
  // An undo must not reach files that its restore did not change.
  const named = new Set(names);
  return { ...point, only: point.only?.filter((name) => isWithin(name, named)) ?? names, except: undefined };
}

export async function previewRestore(project: Project, point: RestorePoint): Promise<Restoration> {
  const repo = requireRepository(project);
  await openJournalForWriting(project);
  return withStage(repo, async (stage) => describe(repo, await planRestore(stage, requestOf(point))));
}

/** `safety` is the snapshot that undoes it; null if there was nothing to do. */
export async function restore(project: Project, point: RestorePoint): Promise<Restoration & { safety: string | null }> {
  const repo = requireRepository(project);
  await openJournalForWriting(project);
  return withStage(repo, async (stage) => {
    const last = (await openJournalForWriting(project)).latest('restore')?.data;
    const plan = await planRestore(stage, requestOf(point));
    const files = plan.changes.map(({ name }) => toProject(repo, name));
    // Finishing an interrupted restore must not make its half-way state the thing that an undo returns to.
    const earlier = new Set(last?.files);
    const resumed = last?.process && last.target === point.id && files.every((name) => earlier.has(name)) && last;
    if (files.length === 0) {
      if (last?.process) await appendEvent(project, 'restore', { ...last, process: null });
      return { ...describe(repo, plan), safety: resumed ? resumed.safety : null };
    }
    const { id } = await takeSnapshot(project, 'Before a restore', plan.now, [point.id]);
    const record = resumed || { target: point.id, safety: id, files };
    await appendEvent(project, 'restore', { ...record, process: identityOf() });
    const done = await applyPlan(stage, plan);
    await appendEvent(project, 'restore', { ...record, process: null });
    return { ...describe(repo, done), safety: record.safety };
  });
}

/** What a commit changed, or what was uncommitted in a snapshot. */
export async function changesIn(project: Project, { id, base, source }: RestorePoint): Promise<FileChange[]> {
  const repo = requireRepository(project);
  const from = (base && (await resolveCommit(repo, base))) ?? (await emptyTree(repo));
  const skipped = new Set('skipped' in source ? source.skipped.map(({ path }) => path) : []);
  return (await diffTrees(repo, from, id, scope(repo)))
    .map((difference) => fileChangeOf(repo, difference))
    .filter(({ path }) => !isWithin(path, skipped));
}

/** How a snapshot differs from a commit. */
export async function patchOf(project: Project, id: string, commit = 'HEAD'): Promise<string> {
  const repo = requireRepository(project);
  const from = (await resolveCommit(repo, commit)) ?? (await emptyTree(repo));
  return git(['diff-tree', '--patch', `${from}^{tree}`, `${id}^{tree}`, ...scope(repo)], seeingStore(repo));
}

function requestOf({ source, undoes, only, except }: RestorePoint): Request {
  const [wanted, unwanted] = [only && new Set(only), new Set(except)];
  return { source, undoes, wants: (name) => (!wanted || isWithin(name, wanted)) && !isWithin(name, unwanted) };
}

function describe(repo: Repository, { changes, left }: Plan): Restoration {
  return { changes: changes.map((change) => fileChangeOf(repo, change)), left };
}

function fileChangeOf(repo: Repository, { name, before, after }: Difference): FileChange {
  return { path: toProject(repo, name), action: !after ? 'delete' : before ? 'overwrite' : 'create', before, after };
}
