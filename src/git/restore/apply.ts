// Carries a restore's plan out, one file at a time, so that a kill leaves each file old or new.
import { createHash } from 'node:crypto';
import { chmod, cp, mkdir, readdir, readFile, readlink, rename, rmdir, unlink } from 'node:fs/promises';
import path from 'node:path';
import { onceFree, temporaryName } from '../../base/atomic-file';
import { hasCode, isReadOnly } from '../../base/errors';
import { entryAt, parentsOf } from '../../base/paths';
import { permissionFor, type Permissions } from '../permissions';
import { toProject, type Repository } from '../repository';
import { MODES, type Difference, type Stored } from '../trees';
import { LEFT, type Plan } from './plan';
import { checkOut, type Stage } from './stage';

/** What was done. `plan.now` must be in a snapshot already. */
export async function applyPlan(stage: Stage, plan: Plan): Promise<Plan> {
  const { repo } = stage;
  const writes = plan.changes.filter(({ after }) => after);
  const staged = await checkOut(
    stage,
    plan.tree,
    writes.map(({ name }) => name),
  );
  const done: Plan = { ...plan, changes: [], left: [...plan.left] };
  // Deletions first: a file may be making way for a folder.
  for (const change of [...plan.changes.filter(({ after }) => !after), ...writes]) {
    const reason = await carryOut(repo, staged, change, plan.permissions).catch((error: unknown) => {
      if (isReadOnly(error)) return 'its folder is read-only';
      if (hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOTDIR', 'EISDIR', 'EBUSY')) return LEFT.blocked;
      throw error;
    });
    if (reason === undefined) done.changes.push(change);
    else done.left.push({ path: toProject(repo, change.name), reason });
  }
  return done;
}

/** Returns why not, if it was not done. */
async function carryOut(
  repo: Repository,
  staged: string,
  change: Difference,
  permissions: Permissions | undefined,
): Promise<string | undefined> {
  const { name, before, after } = change;
  const file = path.join(repo.top, name);
  if (parentsOf(name).some((folder) => entryAt(repo.top, folder)?.isDirectory() === false)) return LEFT.blocked;
  const old = entryAt(repo.top, name);
  // An agent may still be at work. What it wrote since the safety snapshot is held nowhere.
  if (old && !old.isDirectory() && !(before && (await isSame(file, old.isSymbolicLink(), before)))) return LEFT.changed;

  if (!after) {
    if (old) await onceFree(() => unlink(file));
    await removeEmptyParents(repo, name);
    return undefined;
  }
  const fresh = path.join(staged, name);
  if (old?.isDirectory()) await removeEmptyFolder(file);
  if (after.mode !== MODES.link) {
    const recorded = permissionFor(permissions, name);
    // A file that is there is never opened to more people than it is now.
    const mode = old?.isFile() ? modeFor(old.mode, after) & ((recorded ?? 0o777) | 0o7700) : recorded;
    if (mode !== undefined) await chmod(fresh, mode);
  }
  for (const folder of parentsOf(name).filter((parent) => !entryAt(repo.top, parent))) {
    const recorded = permissionFor(permissions, folder);
    await mkdir(path.join(repo.top, folder), { recursive: true, mode: (recorded ?? 0o777) | 0o700 });
  }
  await move(fresh, file);
  return undefined;
}

async function isSame(file: string, isLink: boolean, { id }: Stored): Promise<boolean> {
  const content = isLink ? await readlink(file, 'buffer') : await readFile(file);
  const hash = createHash(id.length === 40 ? 'sha1' : 'sha256');
  return hash.update(`blob ${content.length}\0`).update(content).digest('hex') === id;
}

/** Git stores only whether a file is executable. The rest is kept from the file that is replaced. */
function modeFor(old: number, { mode }: Stored): number {
  const isExecutable = (old & 0o100) !== 0;
  if (isExecutable === (mode === MODES.executable)) return old & 0o7777;
  return isExecutable ? old & 0o666 : (old & 0o777) | 0o100 | ((old & 0o044) >> 2);
}

async function move(from: string, to: string): Promise<void> {
  try {
    await onceFree(() => rename(from, to));
  } catch (error) {
    // A linked worktree can be on another disk than git's directory.
    if (!hasCode(error, 'EXDEV')) throw error;
    const beside = temporaryName(to);
    await cp(from, beside, { verbatimSymlinks: true });
    await onceFree(() => rename(beside, to));
  }
}

async function removeEmptyParents(repo: Repository, name: string): Promise<void> {
  for (const folder of parentsOf(name).reverse()) {
    if (folder.length < repo.prefix.length) return;
    try {
      await rmdir(path.join(repo.top, folder));
    } catch {
      return;
    }
  }
}

/** Fails if there is a file anywhere in it. */
async function removeEmptyFolder(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await removeEmptyFolder(path.join(folder, entry.name));
  }
  await rmdir(folder);
}
