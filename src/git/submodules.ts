// Fills the submodules of a new worktree from those of another checkout, with no network.
import path from 'node:path';
import { entryAt } from '../base/paths';
import { ask, git, GitError, listPaths } from './run';
import type { Skipped } from './screen';
import { MODES } from './trees';

/**
 * Returns those that stay empty. Each is a clone: in a linked worktree of the submodule, a `git submodule update` would
 * point the user's own at it.
 */
export async function copySubmodules(from: string, to: string): Promise<Skipped[]> {
  const empty: Skipped[] = [];
  for (const { name, commit } of await submodulesIn(to)) {
    const [source, target] = [path.join(from, name), path.join(to, name)];
    const reason = entryAt(source, '.git')
      ? await copyCheckout(source, target, commit)
      : 'it is not checked out in your folder either';
    if (reason !== undefined) empty.push({ path: name, reason });
    else {
      const inner = await copySubmodules(source, target);
      empty.push(...inner.map((submodule) => ({ ...submodule, path: `${name}/${submodule.path}` })));
    }
  }
  return empty;
}

/** Commits that were made in the copies exist nowhere else. Each comes back on a new `branch` of its submodule. */
export async function fetchSubmodules(copy: string, home: string, branch: string): Promise<void> {
  for (const { name, commit } of await submodulesIn(copy)) {
    const [source, target] = [path.join(copy, name), path.join(home, name)];
    if (!entryAt(source, '.git') || !entryAt(target, '.git')) continue;
    await fetchSubmodules(source, target, branch);
    if ((await holds(target, commit)) || !(await holds(source, commit))) continue;
    const flags = ['--quiet', '--no-tags', '--no-recurse-submodules'];
    const refspec = `+${commit}:refs/heads/${branch}`;
    await git(['-c', 'protocol.file.allow=always', 'fetch', ...flags, '--', source, refspec], { cwd: target });
  }
}

/** Not those outside a sparse checkout, which have no folder. */
async function submodulesIn(top: string): Promise<{ name: string; commit: string }[]> {
  return (await listPaths(['ls-files', '-z', '--stage'], { cwd: top })).flatMap((entry) => {
    const [, mode, commit = '', name = ''] = /^(\d+) (\w+) \d\t(.*)$/s.exec(entry) ?? [];
    return mode === MODES.submodule && entryAt(top, name) ? [{ name, commit }] : [];
  });
}

async function holds(top: string, commit: string): Promise<boolean> {
  const options = { cwd: top, env: { GIT_NO_LAZY_FETCH: '1' } };
  return (await ask(['cat-file', '-e', `${commit}^{commit}`], options)) !== undefined;
}

/** Returns why not, if it failed. */
async function copyCheckout(source: string, target: string, commit: string): Promise<string | undefined> {
  if (!(await holds(source, commit))) {
    return 'your checkout of it lacks its commit, which `git submodule update` fetches';
  }
  try {
    const flags = ['--quiet', '--no-checkout', '--origin=origin'];
    await git(['-c', 'protocol.file.allow=always', 'clone', ...flags, '--', source, target], { cwd: target });
    await git(['checkout', '--quiet', '--no-recurse-submodules', '--detach', commit], { cwd: target });
    // Nothing that is pushed from there may land in the user's checkout.
    const url = await ask(['config', '--get', 'remote.origin.url'], { cwd: source });
    await git(url ? ['config', '--', 'remote.origin.url', url] : ['remote', 'remove', 'origin'], { cwd: target });
    return undefined;
  } catch (error) {
    if (error instanceof GitError) return error.message;
    throw error;
  }
}
