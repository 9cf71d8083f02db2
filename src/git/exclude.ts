// Keeps files out of commits through `info/exclude`, which is itself never committed.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../base/atomic-file';
import { ifExists } from '../base/errors';
import { resolveLinks } from '../base/paths';
import { fromProject, type Repository } from './repository';
import { listPaths } from './run';

export async function isTracked(repo: Repository, name: string): Promise<boolean> {
  return (
    (await listPaths(['ls-files', '-z', '--', `:(literal)${fromProject(repo, name)}`], { cwd: repo.top })).length > 0
  );
}

function excludeFile(repo: Repository): string {
  return path.join(repo.commonDir, 'info', 'exclude');
}

/** By Baton, for this worktree or another. */
export async function isExcluded(repo: Repository, name: string): Promise<boolean> {
  return (await readExclusions(repo)).includes(linesFor(repo, name).replace(/^[^:]*/, ''));
}

export async function setExcluded(repo: Repository, name: string, excluded: boolean): Promise<void> {
  const [old, lines] = [await readExclusions(repo), linesFor(repo, name)];
  if (old.includes(lines) === excluded) return;
  const text = excluded ? old + (/[^\n]$/.test(old) ? '\n' : '') + lines : old.replace(lines, '');
  await writeAtomic(await resolveLinks(excludeFile(repo)), Buffer.from(text, 'latin1'));
}

/** As bytes, one character each, since the user's own lines may be in any encoding. */
async function readExclusions(repo: Repository): Promise<string> {
  return (await ifExists(readFile(excludeFile(repo), 'latin1'))) ?? '';
}

/** Worktrees share the file, so each signs its own lines. */
function linesFor(repo: Repository, name: string): string {
  const pattern = `/${fromProject(repo, name).replace(/[\\*?[]/g, '\\$&')}`;
  return Buffer.from(`# Baton (${repo.worktree}): this file names paths of this machine\n${pattern}\n`).toString(
    'latin1',
  );
}
