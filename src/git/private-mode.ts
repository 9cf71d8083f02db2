// In private mode git sees no file that Baton writes. The mode is the very line of `info/exclude` that hides `.baton/`, so
// no clean, checkout or pull can end it, and no commit can begin it.
import { BatonError, isReadOnly } from '../base/errors';
import { canExclude, excludedNames, excludeTemporaryFiles, setExcluded } from './exclude';
import type { Repository } from './repository';
import { isIgnored } from './status';

const OWN_FOLDER = '.baton/';
/** Holds a private copy of each state file that git tracks. */
export const PRIVATE_FOLDER = `${OWN_FOLDER}private`;

export function isPrivate(repo: Repository | undefined): boolean {
  return repo !== undefined && excludedNames(repo, 'private').includes(OWN_FOLDER);
}

/** `names` are hidden in advance: an agent's sandbox may create them later, and cannot write git's directory. */
export async function beginPrivateMode(repo: Repository, names: readonly string[]): Promise<void> {
  await excludeTemporaryFiles(repo);
  for (const name of [OWN_FOLDER, ...names]) await setExcluded(repo, 'private', name, true);
}

/** For a file that is about to be written. It throws if git would see that. */
export async function hideFile(repo: Repository, name: string): Promise<void> {
  if (!(await canExclude(repo, name))) {
    throw new BatonError(
      'blocked',
      `This project is in private mode, and git would see a change to ${name}, so nothing was written. Run \`baton init --private\` to go on with a private copy.`,
    );
  }
  if (excludedNames(repo).includes(name)) return;
  try {
    await setExcluded(repo, 'private', name, true);
  } catch (error) {
    if (!isReadOnly(error) || !(await isIgnored(repo, name))) throw error;
  }
}
