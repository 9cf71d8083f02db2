// Keeps files out of commits through `info/exclude`, which is itself never committed. Each of Baton's patterns follows a
// comment that says why it is there.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { writeAtomic } from '../base/atomic-file';
import { resolveLinks } from '../base/paths';
import { fromProject, toProject, type Repository } from './repository';
import { ask, joinPaths, listPaths } from './run';

/** Private mode holds for all worktrees. They share the file, so each signs the lines of its own connections. */
type Reason = 'connection' | 'private';

async function isTracked(repo: Repository, name: string): Promise<boolean> {
  return (
    (await listPaths(['ls-files', '-z', '--', `:(literal)${fromProject(repo, name)}`], { cwd: repo.top })).length > 0
  );
}

/** Not a tracked file, nor one that a `.gitignore` asks for with `!`, since those rules come first. */
export async function canExclude(repo: Repository, name: string): Promise<boolean> {
  if (await isTracked(repo, name)) return false;
  const input = joinPaths([fromProject(repo, name)]);
  const match = await ask(['check-ignore', '--verbose', '-z', '--stdin'], { cwd: repo.top, input });
  const [source = '', , pattern = ''] = match?.split('\0') ?? [];
  return !(pattern.startsWith('!') && path.basename(source) === '.gitignore');
}

export function excludeFile(repo: Repository): string {
  return path.join(repo.commonDir, 'info', 'exclude');
}

/** The project's files that Baton has excluded, for this worktree or another. A folder's name ends in a slash. */
export function excludedNames(repo: Repository, reason?: Reason): string[] {
  return patternsOf(repo, reason)
    .filter((name) => name.startsWith(repo.prefix))
    .map((name) => toProject(repo, name));
}

/** The same for the whole repository, from its top. */
export function patternsOf(repo: Repository, reason?: Reason): string[] {
  const text = Buffer.from(readExclusions(repo), 'latin1').toString();
  return Array.from(text.matchAll(/^# Baton(: private mode| \(.+\): .+?)\r?\n\/(.+?)\r?$/gm))
    .filter(([, why = '']) => reason === undefined || why.startsWith(':') === (reason === 'private'))
    .map(([, , pattern = '']) => pattern.replace(/\\(.)/g, '$1'));
}

export async function setExcluded(repo: Repository, reason: Reason, name: string, excluded: boolean): Promise<void> {
  const comment =
    reason === 'private'
      ? '# Baton: private mode'
      : `# Baton (${repo.worktree}): this file names paths of this machine`;
  await setLines(repo, `${comment}\n/${fromProject(repo, name).replace(/[\\*?[]/g, '\\$&')}\n`, excluded);
}

/** The test report that Initialize has a check write. */
export function excludeReport(repo: Repository, name: string): Promise<void> {
  return setLines(repo, `# Baton: the check's report\n**/${name}\n`, true);
}

/** Those that a file is written to before it is renamed. */
export function excludeTemporaryFiles(repo: Repository): Promise<void> {
  return setLines(repo, '# Baton: private mode\n*.baton-*.tmp\n', true);
}

async function setLines(repo: Repository, text: string, arePresent: boolean): Promise<void> {
  const [old, lines] = [readExclusions(repo), Buffer.from(text).toString('latin1')];
  if (old.includes(lines) === arePresent) return;
  const changed = arePresent ? old + (/[^\n]$/.test(old) ? '\n' : '') + lines : old.replace(lines, '');
  await writeAtomic(await resolveLinks(excludeFile(repo)), Buffer.from(changed, 'latin1'));
}

/** As bytes, one character each, since the user's own lines may be in any encoding. */
function readExclusions(repo: Repository): string {
  return existsSync(excludeFile(repo)) ? readFileSync(excludeFile(repo), 'latin1') : '';
}
