// Restores files from a snapshot or a commit, without changing any branch or the index.
import { BatonError } from '../base/errors';
import { msg } from '../base/message';
import { entryAt, isWithin } from '../base/paths';
import { identityOf } from '../base/process';
import { unusualPermissions } from '../git/capture';
import { git, tryGit } from '../git/exec';
import { resolveCommit } from '../git/history';
import { requireRepository, type Project } from '../git/project';
import { currentBranch, headCommit } from '../git/refs';
import { fromProject, scope, toProject, type Repository } from '../git/repository';
import { applyPlan } from '../git/restore/apply';
import { planRestore, type RestorePlan, type RestoreRequest } from '../git/restore/plan';
import { withStage } from '../git/restore/stage';
import type { SkippedFile } from '../git/screen';
import { SAFETY_LABEL } from '../git/snapshot';
import { inProjectWithStore } from '../git/store';
import { diffTrees, emptyTree, namesOf, type Difference } from '../git/trees';
import type { RestoreUndo } from '../journal/evidence-records';
import { appendEvent, openJournalForWriting } from '../journal/journal';
import { SETTINGS_FOLDER, type RestorePoint } from './restore-points';
import { takeSnapshot } from './snapshots';

export const RESTORE_INTERRUPTED = msg`A restore was interrupted, so some files are old and some new. Finish it with \`baton restore --continue\`, or undo it with \`baton restore --undo\`.`;

export interface FileChange extends Omit<Difference, 'name'> {
  path: string;
  action: 'create' | 'overwrite' | 'delete';
}

export interface RestorePreview {
  changes: FileChange[];
  /** Files that differ but cannot be restored. */
  left: SkippedFile[];
  /** Files that are restored only if the user names them. */
  spared: (FileChange & SkippedFile)[];
  /** The changed files that keep what a pull or merge brought in. */
  merged: string[];
}

/** Limits a restore to the named files and folders. A named file is restored exactly, but a folder is only a filter. */
export async function narrowRestore(
  project: Project,
  point: RestorePoint,
  names: readonly string[],
): Promise<RestorePoint> {
  const repo = requireRepository(project);
  for (const name of names) {
    const inRepo = fromProject(repo, name);
    const isKnown =
      !/^\.\.(?:\/|$)/.test(name) &&
      (entryAt(repo.top, inRepo) ??
        (await tryGit(['cat-file', '-e', `${point.id}:${inRepo}`], inProjectWithStore(repo)))) !== undefined;
    if (!isKnown) throw new BatonError('usage', msg`${name} is neither in the project nor in ${point.name}.`);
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
  const type = await tryGit(['cat-file', '-t', `${id}:${inRepo}`], inProjectWithStore(repo));
  return type === undefined ? entryAt(repo.top, inRepo)?.isDirectory() === true : type === 'tree';
}

export async function previewRestore(project: Project, point: RestorePoint): Promise<RestorePreview> {
  const repo = requireRepository(project);
  await openJournalForWriting(project);
  return withStage(repo, async (stage) => describe(repo, await planRestore(stage, requestOf(point))));
}

export interface RestoreOutcome extends RestorePreview {
  /** The snapshot that undoes the restore. Null if there was nothing to do. */
  safety: string | null;
  /** After a partial undo, the files that can still be undone. */
  rest: string[];
}

export async function restoreFiles(project: Project, point: RestorePoint): Promise<RestoreOutcome> {
  const repo = requireRepository(project);
  await openJournalForWriting(project);
  return withStage(repo, async (stage) => {
    const last = (await openJournalForWriting(project)).latest('restore')?.data;
    const plan = await planRestore(stage, requestOf(point));
    const files = plan.changes.map(({ name }) => toProject(repo, name));
    // When an interrupted restore is resumed, an undo must return to the state before it first began.
    const earlier = new Set(last?.files);
    const resumed = last?.process && last.target === point.id && files.every((name) => earlier.has(name)) && last;
    if (files.length === 0) {
      if (last?.process) await appendEvent(project, 'restore', { ...last, process: null });
      return { ...describe(repo, plan), safety: resumed ? resumed.safety : null, rest: [] };
    }
    const head = (await headCommit(repo)) ?? null;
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
  { now, changes }: RestorePlan,
  head: string | null,
): Promise<string> {
  const repo = requireRepository(project);
  const removed = namesOf(changes.filter(({ before }) => before));
  const differences = await diffTrees(repo, head ?? (await emptyTree(repo)), now.tree, scope(repo));
  const uncommitted = new Set(namesOf(differences));
  const { id } = await takeSnapshot(project, SAFETY_LABEL, {
    capture: { ...now, permissions: { ...now.permissions, ...unusualPermissions(repo.top, removed) } },
    inUse: [point.id],
    kept: removed.some((name) => uncommitted.has(name)) ? 'only-copy' : null,
  });
  return id;
}

/** The files that a partial undo leaves for later. */
async function restOf(
  repo: Repository,
  { id, undoing }: RestorePoint,
  plan: RestorePlan,
): Promise<RestoreUndo | undefined> {
  if (!undoing) return undefined;
  const planned = new Set(namesOf(plan.changes));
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

export async function patchOf(project: Project, id: string, commit = 'HEAD'): Promise<string> {
  const repo = requireRepository(project);
  const from = (await resolveCommit(repo, commit)) ?? (await emptyTree(repo));
  return git(['diff-tree', '--patch', `${from}^{tree}`, `${id}^{tree}`, ...scope(repo)], inProjectWithStore(repo));
}

function requestOf({
  source,
  undoes,
  only,
  except,
  start,
  keepsArrivals,
  spares,
  named,
}: RestorePoint): RestoreRequest {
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

function describe(repo: Repository, { changes, left, spared, merged }: RestorePlan): RestorePreview {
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
