// In private mode git sees no file that Baton writes. The mode is stored as the line of `info/exclude` that hides
// `.baton/`, so a clean, checkout or pull cannot turn it off, and a commit cannot turn it on.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { writeAtomic } from '../base/atomic-file';
import { BatonError, isReadOnly } from '../base/errors';
import { msg } from '../base/message';
import { resolveInside } from '../base/paths';
import { canExclude, excludedNames, excludeTemporaryFiles, patternsOf, setExcluded } from './exclude';
import { fromProject, type Repository } from './repository';
import { ignoredAmong, isIgnored } from './status';

const OWN_FOLDER = '.baton/';
/** Contains a private copy of each state file that git tracks. */
export const PRIVATE_FOLDER = `${OWN_FOLDER}private`;

/** The mode applies to every project and worktree of the repository. */
export function isPrivate(repo: Repository | undefined): boolean {
  return repo !== undefined && patternsOf(repo, 'private').some((name) => `/${name}`.endsWith(`/${OWN_FOLDER}`));
}

/** Whether `init --private` was run for exactly this folder. */
export function isPrivateProject(repo: Repository): boolean {
  return excludedNames(repo, 'private').includes(OWN_FOLDER);
}

/** `names` are hidden in advance: an agent's sandbox may create them later, and cannot write git's directory. */
export async function beginPrivateMode(repo: Repository, names: readonly string[]): Promise<void> {
  await excludeTemporaryFiles(repo);
  for (const name of [OWN_FOLDER, ...names]) await setExcluded(repo, 'private', name, true);
  // A `.gitignore` with `!*/` overrides those lines, and only a nearer `.gitignore` overrides that.
  const probes = [`${PRIVATE_FOLDER}/notes.md`, `${PRIVATE_FOLDER}/notes.txt`, `${OWN_FOLDER}settings.json`];
  const rules = `${OWN_FOLDER}.gitignore`;
  const file = path.join(repo.top, fromProject(repo, rules));
  if ((await ignoredAmong(repo, probes)).length === probes.length || existsSync(file)) return;
  await setExcluded(repo, 'private', rules, true);
  await writeAtomic(await resolveInside(repo.top, repo.top, fromProject(repo, rules)), '*\n');
}

/** Hides a file that is about to be written. Throws if git would still see it. */
export async function hideFile(repo: Repository, name: string): Promise<void> {
  if (!(await canExclude(repo, name))) {
    throw new BatonError(
      'blocked',
      msg`This project is in private mode, and git would see a change to ${name}, so nothing was written. Run \`baton init --private\` to continue with a private copy.`,
    );
  }
  if (excludedNames(repo).includes(name)) return;
  try {
    await setExcluded(repo, 'private', name, true);
  } catch (error) {
    if (!isReadOnly(error) || !(await isIgnored(repo, name))) throw error;
  }
}
