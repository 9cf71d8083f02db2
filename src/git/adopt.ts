// A folder without git keeps its records in `BATON_HOME`. After `git init` they move into git's directory, or every
// action's key would be forgotten.
import { existsSync } from 'node:fs';
import { appendFile, cp, mkdir, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { ifExists, isReadOnly } from '../base/errors';
import { withLock } from '../base/lock';
import { dataPlace, JOURNAL, type DataPlace } from './layout';

export async function adoptRecords(root: string, { dataDir, worktree }: DataPlace): Promise<void> {
  const old = dataPlace(root, undefined);
  const journal = path.join(old.dataDir, JOURNAL);
  if (!existsSync(journal)) return;
  try {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    await withLock(path.join(dataDir, 'adopt.lock'), async () => {
      const events = await ifExists(readFile(journal, 'utf8'));
      if (events === undefined) return;
      const folders = ['logs', 'actions'].filter((name) => existsSync(path.join(old.dataDir, name)));
      for (const name of folders) await cp(path.join(old.dataDir, name), path.join(dataDir, name), { recursive: true });
      const moved = events.replaceAll(`"worktree":"${old.worktree}"`, `"worktree":"${worktree}"`);
      await appendFile(path.join(dataDir, JOURNAL), moved, { mode: 0o600, flush: true });
      for (const name of [JOURNAL, ...folders]) await rm(path.join(old.dataDir, name), { recursive: true });
    });
  } catch (error) {
    // Where git's directory is read-only no action runs either.
    if (!isReadOnly(error)) throw error;
  }
}
