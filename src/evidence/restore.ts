// Puts files back as a snapshot or a commit holds them. It moves no branch, and leaves the index alone.
import { BatonError } from '../base/errors';
import { entryAt, isWithin } from '../base/paths';
import { identityOf } from '../base/process';
import { currentBranch, resolveCommit } from '../git/history';
import { unusualPermissions } from '../git/permissions';
import { requireRepository, type Project } from '../git/project';
import { fromProject, scope, toProject, type Repository } from '../git/repository';
import { applyPlan } from '../git/restore/apply';
import { planRestore, type Plan, type Request } from '../git/restore/plan';
import { withStage } from '../git/restore/stage';
import { ask, git } from '../git/run';
import type { Skipped } from '../git/screen';
import { SAFETY_LABEL } from '../git/snapshot';
import { seeingStore } from '../git/store';
import { diffTrees, emptyTree, type Difference } from '../git/trees';
import { appendEvent, openJournalForWriting } from '../journal/journal';
import type { Undoable } from '../journal/restore-records';
import { SETTINGS_FOLDER, type RestorePoint } from './restore-points';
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
  /** What stays too, unless it is named. */
  spared: (FileChange & Skipped)[];
  /** The files among the changes that keep what a pull or merge brought in. */
  merged: string[];
}

/** Narrows a restore to files and folders that the user named. A file is then restored exactly; a folder only narrows. */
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
  const exact = [...(point.named ?? [])];
  for (const name of names) if (name === SETTINGS_FOLDER || !(await isFolder(repo, point, name))) exact.push(name);
  const only = point.only?.filter((name) => isWithin(name, named)) ?? names;
  return { ...point, only, except: undefined, named: exact };
}

async function isFolder(repo: Repository, { id }: RestorePoint, name: string): Promise<boolean> {
  const inRepo = fromProject(repo, name);
  const type = await ask(['cat-file', '-t', `${id}:${inRepo}`], seeingStore(repo));
  return type === undefined ? entryAt(repo.top, inRepo)?.isDirectory() === true : type === 'tree';
}

export async function previewRestore(project: Project, point: RestorePoint): Promise<Restoration> {
  const repo = requireRepository(project);
  await openJournalForWriting(project);
  return withStage(repo, async (stage) => describe(repo, await planRestore(stage, requestOf(point))));
}

export interface Restored extends Restoration {
  /** The snapshot that undoes it; null if there was nothing to do. */
  safety: string | null;
  /** For the undo of some files: those that are still to be undone. */
  rest: string[];
}

export async function restore(project: Project, point: RestorePoint): Promise<Restored> {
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
      return { ...describe(repo, plan), safety: resumed ? resumed.safety : null, rest: [] };
    }
    const head = (await resolveCommit(repo, 'HEAD')) ?? null;
    const id = await takeSafetySnapshot(project, point, plan, head);
    const record = resumed || {
      target: point.id,
      safety: id,
      files,
      branch: (await currentBranch(repo)) ?? null,
      head,
      merged: describe(repo, plan).merged,
      rest: await restOf(repo, point, plan),
    };
    await appendEvent(project, 'restore', { ...record, process: identityOf() });
    const done = await applyPlan(stage, plan);
    await appendEvent(project, 'restore', { ...record, process: null });
    return { ...describe(repo, done), safety: record.safety, rest: record.rest?.files ?? [] };
  });
}

async function takeSafetySnapshot(
  project: Project,
  point: RestorePoint,
  { now, changes }: Plan,
  head: string | null,
): Promise<string> {
  const repo = requireRepository(project);
  const removed = changes.filter(({ before }) => before).map(({ name }) => name);
  const differences = await diffTrees(repo, head ?? (await emptyTree(repo)), now.tree, scope(repo));
  const uncommitted = new Set(differences.map(({ name }) => name));
  const { id } = await takeSnapshot(project, SAFETY_LABEL, {
    capture: { ...now, permissions: { ...now.permissions, ...unusualPermissions(repo.top, removed) } },
    inUse: [point.id],
    kept: removed.some((name) => uncommitted.has(name)) ? 'only-copy' : null,
  });
  return id;
}

/** What an undo does not put back this time. */
async function restOf(repo: Repository, { id, undoing }: RestorePoint, plan: Plan): Promise<Undoable | undefined> {
  if (!undoing) return undefined;
  const planned = new Set(plan.changes.map(({ name }) => name));
  const differing = (await diffTrees(repo, plan.now.tree, id, scope(repo))).filter(({ name }) => !planned.has(name));
  const open = new Set(differing.map(({ name }) => toProject(repo, name)));
  const files = undoing.files.filter((name) => open.has(name));
  return files.length > 0 ? { ...undoing, files } : undefined;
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

function requestOf({ source, undoes, only, except, start, keepsArrivals, spares, named }: RestorePoint): Request {
  const [wanted, unwanted] = [only && new Set(only), new Set(except)];
  return {
    source,
    undoes,
    spares,
    named,
    since: keepsArrivals ? start : undefined,
    wants: (name) => (!wanted || isWithin(name, wanted)) && !isWithin(name, unwanted),
  };
}

function describe(repo: Repository, { changes, left, spared, merged }: Plan): Restoration {
  return {
    changes: changes.map((change) => fileChangeOf(repo, change)),
    left,
    spared: spared.map((change) => ({ ...fileChangeOf(repo, change), reason: change.reason })),
    merged: merged.map((name) => toProject(repo, name)),
  };
}

function fileChangeOf(repo: Repository, { name, before, after }: Difference): FileChange {
  return { path: toProject(repo, name), action: !after ? 'delete' : before ? 'overwrite' : 'create', before, after };
}
