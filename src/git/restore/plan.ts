// Works out what a restore would write, delete and leave. It changes nothing of the user's.
import { copyFile, mkdir, readdir } from 'node:fs/promises';
import path from 'node:path';
import { ifExists } from '../../base/errors';
import { entryAt, isWithin, parentsOf, relativeName, spellingAmong } from '../../base/paths';
import { captureTree, type Capture } from '../capture';
import type { Permissions } from '../permissions';
import { fromProject, scope, toProject, type Repository } from '../repository';
import { git, GitError, joinPaths, listPaths } from '../run';
import { REASONS, type Skipped } from '../screen';
import { diffTrees, namesIn, type Difference } from '../trees';
import { arrivalsSince, type Start } from './arrivals';
import { asCheckedOut } from './commit-tree';
import { replay } from './replay';
import { checkOut, type Stage } from './stage';

export const LEFT = {
  ignored: 'ignored at that time',
  blocked: 'a file that is not saved is in its way',
  changed: 'changed during the restore',
  arrived: 'a pull or merge brought in its commit',
  entangled: 'a pull or merge changed the same lines',
  settings: 'Baton’s own settings',
  untracked: 'untracked, and no session wrote it',
};

export interface Request {
  source: Capture | { commit: string };
  /** Whether a file, named from the project's folder, is to be restored. */
  wants: (name: string) => boolean;
  /** For an undo: the files that the restore changed. It created those that the source lacks, whatever the ignore rules say. */
  undoes?: ReadonlySet<string>;
  /** What pulls and merges have brought in since then stays. */
  since?: Start;
  /** Given the files that differ: those that stay, and why. */
  spares?: (names: readonly string[]) => Promise<ReadonlyMap<string, string>>;
  /** These are restored exactly, whatever `since` and `spares` say. */
  named?: readonly string[];
}

export interface Plan {
  /** The work tree as it is, with the ignored files that would be overwritten. */
  now: Capture;
  tree: string;
  changes: Difference[];
  /** What differs, and stays. */
  left: Skipped[];
  /** What stays too, and would be restored if it were named. */
  spared: (Difference & { reason: string })[];
  /** The files among the changes that keep what a pull or merge brought in. */
  merged: string[];
  permissions: Permissions | undefined;
}

export async function planRestore(stage: Stage, request: Request): Promise<Plan> {
  const { repo } = stage;
  const { source, since, spares, wants } = request;
  const plain = await captureTree(repo);
  const target = 'commit' in source ? await asCheckedOut(stage, source.commit, plain) : source;
  const exact = await planExactly(stage, request, plain, target);
  const named = new Set(request.named);
  const isOpen = (name: string): boolean => wants(name) && !isWithin(name, named);

  const unheld = new Map([...skippedBy(repo, plain), ...skippedBy(repo, target)]);
  const { tree, merged, conflicted } = await replay(
    stage,
    target.tree,
    since ? await arrivalsSince(repo, since) : [],
    (name) => isOpen(toProject(repo, name)) && !isWithin(name, unheld),
  );
  const differing = new Set([...exact.changes.map(({ name }) => name), ...merged]);
  const reasons = new Map(await spares?.(Array.from(differing, (name) => toProject(repo, name)).filter(isOpen)));
  for (const name of conflicted) reasons.set(toProject(repo, name), LEFT.entangled);
  if (reasons.size === 0 && merged.size === 0) return exact;

  const narrower = { ...request, wants: (name: string) => wants(name) && !reasons.has(name) };
  const plan = await planExactly(stage, narrower, plain, { ...target, tree });
  const changed = new Set(plan.changes.map(({ name }) => name));
  return {
    ...plan,
    merged: [...merged].filter((name) => changed.has(name)),
    spared: exact.changes.flatMap((change) => {
      const reason = reasons.get(toProject(repo, change.name)) ?? (merged.has(change.name) ? LEFT.arrived : undefined);
      return reason === undefined || changed.has(change.name) ? [] : { ...change, reason };
    }),
  };
}

/** `plain` is the work tree without its ignored files. */
async function planExactly(
  stage: Stage,
  { source, wants, undoes }: Request,
  plain: Capture,
  target: Capture,
): Promise<Plan> {
  const { repo } = stage;
  const undone = [...(undoes ?? [])].map((name) => fromProject(repo, name));
  const compare = async ({ tree }: Capture): Promise<Difference[]> =>
    (await diffTrees(repo, tree, target.tree, scope(repo))).filter(({ name }) => wants(toProject(repo, name)));

  const first = await compare(plain);
  const unheld = skippedBy(repo, plain);
  // Held under two spellings, a file would be deleted under one and never written under the other.
  const heldAs = spellingAmong(repo.top, await namesIn(repo, plain.tree));
  const ignored = [...first.filter(({ before }) => !before).map(({ name }) => name), ...undone].filter(
    (name) => !isWithin(name, unheld) && entryAt(repo.top, name)?.isDirectory() === false && heldAs(name) === name,
  );
  const now = ignored.length > 0 ? await captureTree(repo, ignored) : plain;
  const differences = now === plain ? first : await compare(now);

  const unknown = await unknownTo(
    stage,
    target,
    differences.filter(({ name, after }) => !after && !undoes?.has(toProject(repo, name))).map(({ name }) => name),
  );
  const deleted = new Set(
    differences.filter(({ name, after }) => !after && !unknown.has(name)).map(({ name }) => name),
  );
  const skipped = skippedBy(repo, now);
  const plan: Plan = {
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
      ? (reasonFor(name, skipped) ?? (await obstacle(repo, difference, deleted, heldAs)))
      : unknown.get(name);
    if (reason === undefined) plan.changes.push(difference);
    else if (reason !== REASONS.sparse) plan.left.push({ path: toProject(repo, name), reason });
  }
  if ('commit' in source) plan.left.push(...(await unsavedEdits(repo, source.commit, plain, wants)));
  return plan;
}

function skippedBy(repo: Repository, { skipped }: Capture): Map<string, string> {
  return new Map(skipped.map(({ path: name, reason }) => [fromProject(repo, name), reason]));
}

function reasonFor(name: string, skipped: ReadonlyMap<string, string>): string | undefined {
  return [...parentsOf(name), name].map((part) => skipped.get(part)).find(Boolean);
}

/** A file's absence from the target means nothing if the target could not have held it. */
async function unknownTo(stage: Stage, target: Capture, names: readonly string[]): Promise<Map<string, string>> {
  const skipped = skippedBy(stage.repo, target);
  const ignored = new Set(names.length > 0 ? await ignoredUnder(stage, target.tree, names) : []);
  return new Map(
    names.flatMap((name) => {
      const reason = reasonFor(name, skipped) ?? (ignored.has(name) ? LEFT.ignored : undefined);
      return reason === undefined ? [] : [[name, reason]];
    }),
  );
}

/** Those of `names` that the tree's own `.gitignore` files ignore. */
async function ignoredUnder(stage: Stage, tree: string, names: readonly string[]): Promise<string[]> {
  const { repo } = stage;
  const rules = (await namesIn(repo, tree)).filter((name) => path.posix.basename(name) === '.gitignore');
  const folder = await checkOut(stage, tree, rules);
  // A project in a subfolder does not hold the rules above it, so today's stand in.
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
  heldAs: (name: string) => string,
): Promise<string | undefined> {
  if (before) return undefined;
  const inTheWay = [...parentsOf(name), name].find((part) => entryAt(repo.top, part)?.isDirectory() === false);
  if (inTheWay !== undefined) return deleted.has(heldAs(inTheWay)) ? undefined : LEFT.blocked;
  if (parentsOf(name).some((part) => part.length >= repo.prefix.length && entryAt(repo.top, `${part}/.git`))) {
    return REASONS.repository;
  }
  return entryAt(repo.top, name) && !(await holdsOnly(repo, path.join(repo.top, name), deleted))
    ? LEFT.blocked
    : undefined;
}

async function holdsOnly(repo: Repository, folder: string, names: ReadonlySet<string>): Promise<boolean> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const file = path.join(folder, entry.name);
    if (!(entry.isDirectory() ? await holdsOnly(repo, file, names) : names.has(relativeName(repo.top, file)))) {
      return false;
    }
  }
  return true;
}

/** The files that no snapshot can hold, and that differ from the commit. */
async function unsavedEdits(
  repo: Repository,
  commit: string,
  { skipped }: Capture,
  wants: Request['wants'],
): Promise<Skipped[]> {
  const candidates = skipped.filter(({ path: name, reason }) => reason !== REASONS.sparse && wants(name));
  if (candidates.length === 0) return [];
  const differing = new Set(
    await listPaths(['diff-index', '-z', '--name-only', commit, ...scope(repo)], { cwd: repo.top }),
  );
  return candidates.filter(({ path: name }) => differing.has(fromProject(repo, name)));
}
