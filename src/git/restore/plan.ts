// Computes what a restore would write, delete and leave, without changing the user's files.
import { copyFile, mkdir, readdir } from 'node:fs/promises';
import path from 'node:path';
import { ifExists } from '../../base/errors';
import { english, msg, type Text } from '../../base/message';
import { entryAt, isWithin, parentsOf, relativeName, spellingAmong } from '../../base/paths';
import { captureTree, type Capture, type Permissions } from '../capture';
import { git, GitError, joinPaths, listPaths } from '../exec';
import { fromProject, scope, toProject, type Repository } from '../repository';
import { SKIP_REASONS, type SkippedFile } from '../screen';
import { diffTrees, namesIn, namesOf, type Difference } from '../trees';
import { incomingSince, type RestoreOrigin } from './incoming';
import { replayIncoming } from './replay';
import { asCheckedOut, checkOut, type Stage } from './stage';

export const UNRESTORED_REASONS = {
  ignored: msg`ignored at that time`,
  blocked: msg`blocked by a file that is not in a snapshot`,
  changed: msg`changed during the restore`,
  arrived: msg`a pull or merge brought in its commit`,
  entangled: msg`a pull or merge changed the same lines`,
  settings: msg`Baton’s own settings`,
  untracked: msg`untracked, and no session wrote it`,
};

export interface RestoreRequest {
  source: Capture | { commit: string };
  /** Whether a file, named from the project's folder, is to be restored. */
  wants: (name: string) => boolean;
  /** For an undo: the files that the restore changed. Those that the source lacks are deleted, even if ignored. */
  undoes?: ReadonlySet<string>;
  /** Keeps what pulls and merges have brought in since this point. */
  since?: RestoreOrigin;
  /** Receives the files that differ, and returns those to keep, each with a reason. */
  spares?: (names: readonly string[]) => Promise<ReadonlyMap<string, Text>>;
  /** These are restored exactly, whatever `since` and `spares` say. */
  named?: readonly string[];
}

export interface RestorePlan {
  /** The work tree as it is, with the ignored files that would be overwritten. */
  now: Capture;
  tree: string;
  changes: Difference[];
  /** Files that differ but cannot be restored. */
  left: SkippedFile[];
  /** Files that are kept, but would be restored if they were named. */
  spared: (Difference & { reason: Text })[];
  /** The files among the changes that keep what a pull or merge brought in. */
  merged: string[];
  permissions: Permissions | undefined;
}

export async function planRestore(stage: Stage, request: RestoreRequest): Promise<RestorePlan> {
  const { repo } = stage;
  const { source, since, spares, wants } = request;
  const plain = await captureTree(repo);
  const target = 'commit' in source ? await asCheckedOut(stage, source.commit, plain) : source;
  const exact = await planExactly(stage, request, plain, target);
  const named = new Set(request.named);
  const mayKeep = (name: string): boolean => wants(name) && !isWithin(name, named);

  const unstored = new Map([...skippedBy(repo, plain), ...skippedBy(repo, target)]);
  const { tree, merged, conflicted } = await replayIncoming(
    stage,
    target.tree,
    since ? await incomingSince(repo, since) : [],
    (name) => mayKeep(toProject(repo, name)) && !isWithin(name, unstored),
  );
  const differing = new Set([...namesOf(exact.changes), ...merged]);
  const reasons = new Map(await spares?.(Array.from(differing, (name) => toProject(repo, name)).filter(mayKeep)));
  for (const name of conflicted) reasons.set(toProject(repo, name), UNRESTORED_REASONS.entangled);
  if (reasons.size === 0 && merged.size === 0) return exact;

  const narrower = { ...request, wants: (name: string) => wants(name) && !reasons.has(name) };
  const plan = await planExactly(stage, narrower, plain, { ...target, tree });
  const changed = new Set(namesOf(plan.changes));
  return {
    ...plan,
    merged: [...merged].filter((name) => changed.has(name)),
    spared: exact.changes.flatMap((change) => {
      const reason =
        reasons.get(toProject(repo, change.name)) ?? (merged.has(change.name) ? UNRESTORED_REASONS.arrived : undefined);
      return reason === undefined || changed.has(change.name) ? [] : { ...change, reason };
    }),
  };
}

/** `plain` is the work tree without its ignored files. */
async function planExactly(
  stage: Stage,
  { source, wants, undoes }: RestoreRequest,
  plain: Capture,
  target: Capture,
): Promise<RestorePlan> {
  const { repo } = stage;
  const undone = [...(undoes ?? [])].map((name) => fromProject(repo, name));
  const compare = async ({ tree }: Capture): Promise<Difference[]> =>
    (await diffTrees(repo, tree, target.tree, scope(repo))).filter(({ name }) => wants(toProject(repo, name)));

  const first = await compare(plain);
  const unstored = skippedBy(repo, plain);
  // On a case-insensitive disk, a file stored under two spellings would be deleted under one and never rewritten.
  const storedAs = spellingAmong(repo.top, await namesIn(repo, plain.tree));
  const ignored = [...namesOf(first.filter(({ before }) => !before)), ...undone].filter(
    (name) => !isWithin(name, unstored) && entryAt(repo.top, name)?.isDirectory() === false && storedAs(name) === name,
  );
  const now = ignored.length > 0 ? await captureTree(repo, { also: () => ignored }) : plain;
  const differences = now === plain ? first : await compare(now);

  const absent = namesOf(differences.filter(({ after }) => !after));
  const doubtful = absent.filter((name) => !undoes?.has(toProject(repo, name)));
  const unknown = await unknownTo(stage, target, doubtful);
  const deleted = new Set(absent.filter((name) => !unknown.has(name)));
  const skipped = skippedBy(repo, now);
  const plan: RestorePlan = {
    now,
    tree: target.tree,
    permissions: target.permissions,
    changes: [],
    left: [],
    spared: [],
    merged: [],
  };
  for (const difference of differences) {
    const { name, after } = difference;
    const reason = after
      ? (reasonFor(name, skipped) ?? (await obstacle(repo, difference, deleted, storedAs)))
      : unknown.get(name);
    if (reason === undefined) plan.changes.push(difference);
    else if (!isSparse(reason)) plan.left.push({ path: toProject(repo, name), reason });
  }
  if ('commit' in source) plan.left.push(...(await unsavedEdits(repo, source.commit, plain, wants)));
  return plan;
}

/** Compares the English, because a reason that was read from a snapshot is a different object. */
function isSparse(reason: Text): boolean {
  return english(reason) === english(SKIP_REASONS.sparse);
}

function skippedBy(repo: Repository, { skipped }: Capture): Map<string, Text> {
  return new Map(skipped.map(({ path: name, reason }) => [fromProject(repo, name), reason]));
}

function reasonFor(name: string, skipped: ReadonlyMap<string, Text>): Text | undefined {
  return [...parentsOf(name), name].map((part) => skipped.get(part)).find(Boolean);
}

/** A file that is missing from the target must not be deleted if the target could not have contained it. */
async function unknownTo(stage: Stage, target: Capture, names: readonly string[]): Promise<Map<string, Text>> {
  const skipped = skippedBy(stage.repo, target);
  const ignored = new Set(names.length > 0 ? await ignoredUnder(stage, target.tree, names) : []);
  return new Map(
    names.flatMap((name) => {
      const reason = reasonFor(name, skipped) ?? (ignored.has(name) ? UNRESTORED_REASONS.ignored : undefined);
      return reason === undefined ? [] : [[name, reason]];
    }),
  );
}

/** Those of `names` that the tree's own `.gitignore` files ignore. */
async function ignoredUnder(stage: Stage, tree: string, names: readonly string[]): Promise<string[]> {
  const { repo } = stage;
  const rules = (await namesIn(repo, tree)).filter((name) => path.posix.basename(name) === '.gitignore');
  const folder = await checkOut(stage, tree, rules);
  // A snapshot of a subfolder lacks the `.gitignore` files above it, so the current ones are used.
  for (const above of repo.prefix ? ['', ...parentsOf(repo.prefix.slice(0, -1))] : []) {
    await mkdir(path.join(folder, above), { recursive: true });
    await ifExists(copyFile(path.join(repo.top, above, '.gitignore'), path.join(folder, above, '.gitignore')));
  }
  try {
    const output = await git(['check-ignore', '--no-index', '-z', '--stdin'], {
      cwd: folder,
      env: { GIT_DIR: repo.gitDir, GIT_WORK_TREE: folder },
      // Without the dot, a name that starts with a colon would be read as a pattern.
      input: joinPaths(names.map((name) => `./${name}`)),
    });
    return output.split('\0').map((name) => name.slice(2));
  } catch (error) {
    if (error instanceof GitError && error.output === '') return [];
    throw error;
  }
}

/** Why the file cannot be written, even once the `deleted` files have gone. */
async function obstacle(
  repo: Repository,
  { name, before }: Difference,
  deleted: ReadonlySet<string>,
  storedAs: (name: string) => string,
): Promise<Text | undefined> {
  if (before) return undefined;
  const inTheWay = [...parentsOf(name), name].find((part) => entryAt(repo.top, part)?.isDirectory() === false);
  if (inTheWay !== undefined) return deleted.has(storedAs(inTheWay)) ? undefined : UNRESTORED_REASONS.blocked;
  if (parentsOf(name).some((part) => part.length >= repo.prefix.length && entryAt(repo.top, `${part}/.git`))) {
    return SKIP_REASONS.repository;
  }
  return entryAt(repo.top, name) && !(await containsOnly(repo, path.join(repo.top, name), deleted))
    ? UNRESTORED_REASONS.blocked
    : undefined;
}

async function containsOnly(repo: Repository, folder: string, names: ReadonlySet<string>): Promise<boolean> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const file = path.join(folder, entry.name);
    if (!(entry.isDirectory() ? await containsOnly(repo, file, names) : names.has(relativeName(repo.top, file)))) {
      return false;
    }
  }
  return true;
}

/** The files that a snapshot cannot store, and that differ from the commit. */
async function unsavedEdits(
  repo: Repository,
  commit: string,
  { skipped }: Capture,
  wants: RestoreRequest['wants'],
): Promise<SkippedFile[]> {
  const candidates = skipped.filter(({ path: name, reason }) => !isSparse(reason) && wants(name));
  if (candidates.length === 0) return [];
  const differing = new Set(
    await listPaths(['diff-index', '-z', '--name-only', commit, ...scope(repo)], { cwd: repo.top }),
  );
  return candidates.filter(({ path: name }) => differing.has(fromProject(repo, name)));
}
