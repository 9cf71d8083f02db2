// Keeps files out of commits through `info/exclude`, which is itself never committed. Each pattern that Baton adds
// follows a comment that gives the reason.
import path from 'node:path';
import { parentsOf } from '../base/paths';
import { stampSync } from '../base/stamp';
import { joinPaths, listPaths, tryGit } from './exec';
import { asInfoText, readInfoFile, writeInfoFile } from './info-file';
import { cachedQuery } from './query-cache';
import { fromProject, indexFile, toProject, type Repository } from './repository';

/** All worktrees share the file. Private mode applies to all of them, but a connection's lines name their worktree. */
type Reason = 'connection' | 'private';

/** False for a tracked file, and for one that a `.gitignore` includes with `!`, because those rules take precedence. */
export async function canExclude(repo: Repository, name: string): Promise<boolean> {
  const file = fromProject(repo, name);
  const tracked = await cachedQuery(repo, `tracked ${file}`, stampSync([indexFile(repo)]), () =>
    listPaths(['ls-files', '-z', '--', `:(literal)${file}`], { cwd: repo.top }),
  );
  if (tracked.length > 0) return false;
  const match = await cachedQuery(repo, `ignore rule ${file}`, ignoreStamp(repo, file), () =>
    tryGit(['check-ignore', '--verbose', '-z', '--stdin'], { cwd: repo.top, input: joinPaths([file]) }),
  );
  const [source = '', , pattern = ''] = match?.split('\0') ?? [];
  return !(pattern.startsWith('!') && path.basename(source) === '.gitignore');
}

export function excludeFile(repo: Repository): string {
  return path.join(repo.commonDir, 'info', 'exclude');
}

/** Only git knows where the user's global rules are, so an answer that depends on them expires. */
const GLOBAL_RULES_MS = 5000;

/** A stamp of all that decides whether `file`, a path from the top, is ignored. */
export function ignoreStamp(repo: Repository, file: string): string {
  const rules = ['', ...parentsOf(file)].map((folder) => path.join(repo.top, folder, '.gitignore'));
  const files = [indexFile(repo), excludeFile(repo), path.join(repo.commonDir, 'config'), ...rules];
  return `${Math.floor(Date.now() / GLOBAL_RULES_MS)} ${stampSync(files)}`;
}

/** The project's files that Baton has excluded, for this worktree or another. A folder's name ends in a slash. */
export function excludedNames(repo: Repository, reason?: Reason): string[] {
  return patternsOf(repo, reason)
    .filter((name) => name.startsWith(repo.prefix))
    .map((name) => toProject(repo, name));
}

/** Like `excludedNames`, for the whole repository and relative to its top. */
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

/** Removes a connection's lines for a file, if their worktree is gone. `others` are the worktrees that remain. */
export async function dropLeftExclusions(repo: Repository, others: readonly Repository[], name: string): Promise<void> {
  const named = Array.from(readExclusions(repo).matchAll(/^# Baton \((.+)\): /gm), ([, worktree = '']) => worktree);
  for (const worktree of new Set(named)) {
    const isGone = [repo, ...others].every((other) => other.worktree !== worktree);
    if (isGone) await setExcluded({ ...repo, worktree }, 'connection', name, false);
  }
}

/** Excludes the test report that Initialize adds to the check. */
export function excludeReport(repo: Repository, name: string): Promise<void> {
  return setLines(repo, `# Baton: the check's report\n**/${name}\n`, true);
}

/** Excludes the temporary files of atomic writes. */
export function excludeTemporaryFiles(repo: Repository): Promise<void> {
  return setLines(repo, '# Baton: private mode\n*.baton-*.tmp\n', true);
}

async function setLines(repo: Repository, text: string, arePresent: boolean): Promise<void> {
  const [old, lines] = [readExclusions(repo), asInfoText(text)];
  if (old.includes(lines) === arePresent) return;
  const changed = arePresent ? old + (/[^\n]$/.test(old) ? '\n' : '') + lines : old.replace(lines, '');
  await writeInfoFile(excludeFile(repo), changed);
}

function readExclusions(repo: Repository): string {
  return readInfoFile(excludeFile(repo));
}
