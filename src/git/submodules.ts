// Fills the submodules of a new worktree from those of another checkout, with no network.
import path from 'node:path';
import { msg, type Text } from '../base/message';
import { entryAt } from '../base/paths';
import { git, GitError, listPaths, tryGit } from './exec';
import type { SkippedFile } from './screen';
import { MODES } from './trees';

/**
 * Returns the submodules that stay empty. Each copy is a clone, because `git submodule update` in a linked worktree of
 * the submodule would redirect the user's own checkout to it.
 */
export async function copySubmodules(from: string, to: string): Promise<SkippedFile[]> {
  const empty: SkippedFile[] = [];
  for (const { name, commit } of await submodulesIn(to)) {
    const [source, target] = [path.join(from, name), path.join(to, name)];
    const reason = entryAt(source, '.git')
      ? await copyCheckout(source, target, commit)
      : msg`it is not checked out in your folder either`;
    if (reason !== undefined) empty.push({ path: name, reason });
    else {
      const inner = await copySubmodules(source, target);
      empty.push(...inner.map((submodule) => ({ ...submodule, path: `${name}/${submodule.path}` })));
    }
  }
  return empty;
}

/** Commits made in the copies exist nowhere else, so they are fetched into a new `branch` of each submodule. */
export async function fetchSubmodules(copy: string, home: string, branch: string): Promise<void> {
  for (const { name, commit } of await submodulesIn(copy)) {
    const [source, target] = [path.join(copy, name), path.join(home, name)];
    if (!entryAt(source, '.git') || !entryAt(target, '.git')) continue;
    await fetchSubmodules(source, target, branch);
    if ((await hasCommit(target, commit)) || !(await hasCommit(source, commit))) continue;
    const flags = ['--quiet', '--no-tags', '--no-recurse-submodules'];
    const refspec = `+${commit}:refs/heads/${branch}`;
    await git(['-c', 'protocol.file.allow=always', 'fetch', ...flags, '--', source, refspec], { cwd: target });
  }
}

/** Omits submodules outside a sparse checkout, which have no folder. */
async function submodulesIn(top: string): Promise<{ name: string; commit: string }[]> {
  return (await listPaths(['ls-files', '-z', '--stage'], { cwd: top })).flatMap((entry) => {
    const [, mode, commit = '', name = ''] = /^(\d+) (\w+) \d\t(.*)$/s.exec(entry) ?? [];
    return mode === MODES.submodule && entryAt(top, name) ? [{ name, commit }] : [];
  });
}

async function hasCommit(top: string, commit: string): Promise<boolean> {
  const options = { cwd: top, env: { GIT_NO_LAZY_FETCH: '1' } };
  return (await tryGit(['cat-file', '-e', `${commit}^{commit}`], options)) !== undefined;
}

/** Returns the reason if it fails. */
async function copyCheckout(source: string, target: string, commit: string): Promise<Text | undefined> {
  if (!(await hasCommit(source, commit))) {
    return msg`your checkout of it lacks its commit, which \`git submodule update\` fetches`;
  }
  try {
    const flags = ['--quiet', '--no-checkout', '--origin=origin'];
    await git(['-c', 'protocol.file.allow=always', 'clone', ...flags, '--', source, target], { cwd: target });
    await git(['checkout', '--quiet', '--no-recurse-submodules', '--detach', commit], { cwd: target });
    // A push from the copy must not go to the user's checkout.
    const url = await tryGit(['config', '--get', 'remote.origin.url'], { cwd: source });
    await git(url ? ['config', '--', 'remote.origin.url', url] : ['remote', 'remove', 'origin'], { cwd: target });
    return undefined;
  } catch (error) {
    if (error instanceof GitError) return error.text;
    throw error;
  }
}
