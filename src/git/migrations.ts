// Moves a project's records from their earlier locations when the project is opened.
import { existsSync } from 'node:fs';
import { appendFile, cp, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { ifExists, ifPermitted, isReadOnly } from '../base/errors';
import { withLock } from '../base/lock';
import { git, GitError, tryGit } from './exec';
import { dataLocation, JOURNAL, type DataLocation } from './layout';
import { mayHaveRefs } from './refs';
import type { Repository } from './repository';
import { copyIntoStore, createStore, inStoreOnly, storeOf } from './store';

/** After `git init`, moves the records from `BATON_HOME` into git's directory, so that no action's key is lost. */
export async function adoptRecords(root: string, { dataDir, worktree }: DataLocation): Promise<void> {
  const old = dataLocation(root, undefined);
  const journal = path.join(old.dataDir, JOURNAL);
  if (!existsSync(journal)) return;
  // Taking the lock creates `dataDir`. If git's directory is read-only, no action can run either.
  await ifPermitted(
    withLock(path.join(dataDir, 'adopt.lock'), async () => {
      const events = await ifExists(readFile(journal, 'utf8'));
      if (events === undefined) return;
      const folders = ['logs', 'actions'].filter((name) => existsSync(path.join(old.dataDir, name)));
      for (const name of folders) await cp(path.join(old.dataDir, name), path.join(dataDir, name), { recursive: true });
      const moved = events.replaceAll(`"worktree":"${old.worktree}"`, `"worktree":"${worktree}"`);
      await appendFile(path.join(dataDir, JOURNAL), moved, { mode: 0o600, flush: true });
      for (const name of [JOURNAL, ...folders]) await rm(path.join(old.dataDir, name), { recursive: true });
    }),
  );
}

/**
 * Release 0.1.0 kept snapshots under `refs/baton` in the project's repository, where `git push --mirror` sends them.
 * This moves them to the store. A ref is deleted only after it is copied, so an interruption loses nothing.
 */
export async function migrateSnapshots(repo: Repository): Promise<void> {
  if (!mayHaveRefs(repo, 'refs/baton') || (await oldRefs(repo)).length === 0) return;
  try {
    await withLock(`${storeOf(repo)}.lock`, async () => {
      const refs = await oldRefs(repo);
      await createStore(repo);
      const ids = refs.map(({ id }) => id);
      await copyIntoStore(repo, ids);
      const commands = (verb: string): string => refs.map(({ name, id }) => `${verb} ${name} ${id}\n`).join('');
      await git(['update-ref', '--stdin'], { ...inStoreOnly(repo), input: commands('update'), unkillable: true });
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
  const listing = await tryGit(['for-each-ref', '--format=%(refname) %(objectname)', 'refs/baton/*/snapshots/*'], {
    cwd: top,
  });
  return Array.from((listing ?? '').matchAll(/^(\S+) (\w+)$/gm), ([, name = '', id = '']) => ({ name, id }));
}
