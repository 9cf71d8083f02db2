// Applies a restore plan one file at a time, so that after a kill each file is either old or new.
import { createHash } from 'node:crypto';
import { chmod, cp, mkdir, readdir, readFile, readlink, rename, rmdir, unlink } from 'node:fs/promises';
import path from 'node:path';
import { retryWhileBusy, temporaryName } from '../../base/atomic-file';
import { hasCode, isReadOnly } from '../../base/errors';
import { msg, type Text } from '../../base/message';
import { entryAt, parentsOf } from '../../base/paths';
import { permissionFor, type Permissions } from '../capture';
import { toProject, type Repository } from '../repository';
import { MODES, namesOf, type Difference, type TreeEntry } from '../trees';
import { UNRESTORED_REASONS, type RestorePlan } from './plan';
import { checkOut, type Stage } from './stage';

/** Returns the plan as it was applied. `plan.now` must already be in a snapshot. */
export async function applyPlan(stage: Stage, plan: RestorePlan): Promise<RestorePlan> {
  const { repo } = stage;
  const writes = plan.changes.filter(({ after }) => after);
  const staged = await checkOut(stage, plan.tree, namesOf(writes));
  const done: RestorePlan = { ...plan, changes: [], left: [...plan.left] };
  // Deletions first, because a folder may replace a file.
  for (const change of [...plan.changes.filter(({ after }) => !after), ...writes]) {
    const reason = await applyChange(repo, staged, change, plan.permissions).catch((error: unknown) => {
      if (isReadOnly(error)) return msg`its folder is read-only`;
      if (hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOTDIR', 'EISDIR', 'EBUSY')) return UNRESTORED_REASONS.blocked;
      throw error;
    });
    if (reason === undefined) done.changes.push(change);
    else done.left.push({ path: toProject(repo, change.name), reason });
  }
  return done;
}

/** Returns the reason if the change was not applied. */
async function applyChange(
  repo: Repository,
  staged: string,
  change: Difference,
  permissions: Permissions | undefined,
): Promise<Text | undefined> {
  const { name, before, after } = change;
  const file = path.join(repo.top, name);
  if (parentsOf(name).some((folder) => entryAt(repo.top, folder)?.isDirectory() === false)) {
    return UNRESTORED_REASONS.blocked;
  }
  const old = entryAt(repo.top, name);
  // An agent may still be running. What it wrote since the safety snapshot has no other copy.
  if (old && !old.isDirectory() && !(before && (await isSame(file, old.isSymbolicLink(), before)))) {
    return UNRESTORED_REASONS.changed;
  }

  if (!after) {
    if (old) await retryWhileBusy(() => unlink(file));
    await removeEmptyParents(repo, name);
    return undefined;
  }
  const fresh = path.join(staged, name);
  if (old?.isDirectory()) await removeEmptyFolder(file);
  if (after.mode !== MODES.link) {
    const recorded = permissionFor(permissions, name);
    // An existing file never gets wider permissions than it has now.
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

async function isSame(file: string, isLink: boolean, { id }: TreeEntry): Promise<boolean> {
  const content = isLink ? await readlink(file, 'buffer') : await readFile(file);
  const hash = createHash(id.length === 40 ? 'sha1' : 'sha256');
  return hash.update(`blob ${content.length}\0`).update(content).digest('hex') === id;
}

/** Git stores only whether a file is executable. The rest is kept from the file that is replaced. */
function modeFor(old: number, { mode }: TreeEntry): number {
  const isExecutable = (old & 0o100) !== 0;
  if (isExecutable === (mode === MODES.executable)) return old & 0o7777;
  return isExecutable ? old & 0o666 : (old & 0o777) | 0o100 | ((old & 0o044) >> 2);
}

async function move(from: string, to: string): Promise<void> {
  try {
    await retryWhileBusy(() => rename(from, to));
  } catch (error) {
    // A linked worktree can be on another disk than git's directory.
    if (!hasCode(error, 'EXDEV')) throw error;
    const beside = temporaryName(to);
    await cp(from, beside, { verbatimSymlinks: true });
    await retryWhileBusy(() => rename(beside, to));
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
