// Finds the root of the project that contains a folder.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { CONFIG_FILE } from '../base/config-defaults';
import { foldersUp, relativeName } from '../base/paths';
import { isPrivateProject } from '../git/private-mode';
import { readGitFolders, scopedTo, type GitFolders } from '../git/repository';
import { findCandidates, FOLDERS, RALPH_FOLDERS } from './file-names';

/** A submodule without notes or config of its own belongs to the enclosing project, if there is one. */
export async function findRoot(start: string): Promise<string> {
  const repo = readGitFolders(start);
  const own = await nearestProject(start, repo);
  if (own !== undefined && (await hasOwnNotes(own))) return own;
  return (repo && (await projectAround(repo))) ?? own ?? repo?.top ?? start;
}

async function projectAround(submodule: GitFolders): Promise<string | undefined> {
  const outer = superprojectOf(submodule);
  return outer && ((await nearestProject(path.dirname(submodule.top), outer)) ?? projectAround(outer));
}

/** The nearest folder with a config or state files; else the top of the repository; else the folder itself. */
export async function findRootInRepository(start: string): Promise<string> {
  const repo = readGitFolders(start);
  return (await nearestProject(start, repo)) ?? repo?.top ?? start;
}

async function nearestProject(start: string, repo: GitFolders | undefined): Promise<string | undefined> {
  for (const folder of foldersUp(start, repo?.top)) {
    if (isSetUp(folder, repo)) return folder;
    // Without git the project has no known boundary, so ignore notes in parent folders.
    if (isNotesFolder(folder, repo) || (!repo && folder !== start)) continue;
    const { progress, decisions, features } = await findCandidates(folder);
    if (progress.length + decisions.length > 0 || features.some((name) => /feature[-_]list/i.test(name))) return folder;
  }
  return undefined;
}

/** A folder such as `docs/` or `scripts/ralph/`, whose notes belong to the enclosing project. */
function isNotesFolder(folder: string, repo: GitFolders | undefined): boolean {
  return (
    FOLDERS.includes(path.basename(folder)) ||
    (repo !== undefined && RALPH_FOLDERS.includes(relativeName(repo.top, folder)))
  );
}

/** A private project stays set up even after `git clean` removes its files. */
function isSetUp(folder: string, repo: GitFolders | undefined): boolean {
  return existsSync(path.join(folder, CONFIG_FILE)) || (repo !== undefined && isPrivateProject(scopedTo(repo, folder)));
}

/** A decision log alone does not count: a library in a submodule often has one. */
async function hasOwnNotes(folder: string): Promise<boolean> {
  return isSetUp(folder, readGitFolders(folder)) || (await findCandidates(folder)).progress.length > 0;
}

function superprojectOf({ top }: GitFolders): GitFolders | undefined {
  const outer = readGitFolders(path.dirname(top));
  const list = outer && outer.top !== top ? path.join(outer.top, '.gitmodules') : undefined;
  if (!outer || list === undefined || !existsSync(list)) return undefined;
  const paths = Array.from(readFileSync(list, 'utf8').matchAll(/^\s*path\s*=\s*"?(.+?)"?\s*$/gm), ([, name]) => name);
  return paths.includes(relativeName(outer.top, top)) ? outer : undefined;
}
