// Release 0.1.0 kept snapshots under `refs/baton` in the project's own repository, from where `git push --mirror` sends
// them away. They move into the store with their ids and ref names.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { isReadOnly } from '../base/errors';
import { withLock } from '../base/lock';
import type { Repository } from './repository';
import { ask, git, GitError } from './run';
import { copyIntoStore, createStore, storeAlone, storeOf } from './store';

/** A ref is deleted only once the store has it, so a kill or a failure loses nothing, and the next command goes on. */
export async function migrateSnapshots(repo: Repository): Promise<void> {
  if ((await oldRefs(repo)).length === 0) return;
  try {
    await withLock(`${storeOf(repo)}.lock`, async () => {
      const refs = await oldRefs(repo);
      await createStore(repo);
      await copyIntoStore(
        repo,
        refs.map(({ id }) => id),
      );
      const commands = (verb: string): string => refs.map(({ name, id }) => `${verb} ${name} ${id}\n`).join('');
      await git(['update-ref', '--stdin'], { ...storeAlone(repo), input: commands('update'), unkillable: true });
      await git(['update-ref', '--stdin'], { cwd: repo.top, input: commands('delete'), unkillable: true });
      for (const worktree of new Set(refs.map(({ name }) => name.split('/')[2] ?? ''))) {
        await rm(path.join(repo.commonDir, 'baton', worktree, 'store'), { recursive: true, force: true });
      }
    });
  } catch (error) {
    // In an agent's sandbox git's directory is read-only, and another git may hold `packed-refs`.
    if (!isReadOnly(error) && !(error instanceof GitError)) throw error;
  }
}

async function oldRefs({ top }: Repository): Promise<{ name: string; id: string }[]> {
  const listing = await ask(['for-each-ref', '--format=%(refname) %(objectname)', 'refs/baton/*/snapshots/*'], {
    cwd: top,
  });
  return Array.from((listing ?? '').matchAll(/^(\S+) (\w+)$/gm), ([, name = '', id = '']) => ({ name, id }));
}
