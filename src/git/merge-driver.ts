// Registers Baton as git's merge driver for the state files. Nothing of it is committed: the command is in the local
// config, and the files are listed in `info/attributes`. Git uses its own merge for a driver that is not defined.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { resolveLinks } from '../base/paths';
import { posixWord } from '../base/shell';
import { launcherPath } from '../base/stable-cli';
import { splitLines } from '../base/text';
import { git, joinPaths, listPaths, tryGit } from './exec';
import { asInfoText, readInfoFile, writeInfoFile } from './info-file';
import { fromProject, type GitFolders, type Repository } from './repository';

const NAME = 'baton';
const ATTRIBUTE = `merge=${NAME}`;

/** The driver's exit code if it has merged the file and left conflicts. After any other failure git merges it. */
export const CONFLICTS_LEFT = 4;

function attributesFile({ commonDir }: GitFolders): string {
  return path.join(commonDir, 'info', 'attributes');
}

function readAttributes(repo: GitFolders): string[] {
  return splitLines(readInfoFile(attributesFile(repo)));
}

function isOwnLine(line: string): boolean {
  return line.trimEnd().endsWith(` ${ATTRIBUTE}`);
}

export function hasMergeDriver(repo: GitFolders): boolean {
  return readAttributes(repo).some(isOwnLine);
}

/** Git runs it with `sh`, on Windows too. The driver writes its file last, so after a failure the three are intact. */
function driverCommand(): string {
  const baton = `${posixWord(launcherPath()).replaceAll('%', '%%')} merge-driver %O %A %B %L %P`;
  const fallback = 'git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B';
  return `${baton}; code=$?; test $code = 0 || { test $code != ${CONFLICTS_LEFT} && ${fallback}; }`;
}

export async function defineMergeDriver({ top }: GitFolders): Promise<void> {
  await git(['config', '--local', '--replace-all', `merge.${NAME}.driver`, driverCommand()], { cwd: top });
}

/** `names` are the project's files, or a folder's with `*.md`. One for which the user has chosen a driver keeps it. */
export async function assignMergeDriver(repo: Repository, names: readonly string[]): Promise<void> {
  const old = readAttributes(repo);
  const lineOf = (file: string): string => {
    const pattern = `/${file.replace(/[\\?[]|\*(?!\.md$)/g, '\\$&')}`;
    return asInfoText(`${/[\s"]/.test(pattern) ? JSON.stringify(pattern) : pattern} ${ATTRIBUTE}\n`);
  };
  const files = names.map((name) => fromProject(repo, name)).filter((file) => !old.includes(lineOf(file)));
  if (files.length === 0) return;
  // Each answer is a path, the attribute's name and its value.
  const answers = await listPaths(['check-attr', '-z', '--stdin', 'merge'], { cwd: repo.top, input: joinPaths(files) });
  const added = files.filter((_, index) => answers[3 * index + 2] === 'unspecified').map(lineOf);
  const text = old.join('').replace(/(?<=[^\n])$/, '\n') + added.join('');
  if (added.length > 0) await writeInfoFile(attributesFile(repo), text);
}

/** Removes it for the files below `prefix`. The command stays while a project in another folder uses it. */
export async function removeMergeDriver(repo: GitFolders, prefix = ''): Promise<void> {
  const start = asInfoText(`/${prefix}`);
  const kept = readAttributes(repo).filter((line) => !isOwnLine(line) || !line.replace(/^"/, '').startsWith(start));
  if (hasMergeDriver(repo)) {
    const file = attributesFile(repo);
    await (kept.length > 0 ? writeInfoFile(file, kept.join('')) : rm(await resolveLinks(file)));
  }
  if (!kept.some(isOwnLine)) {
    await tryGit(['config', '--local', '--remove-section', `merge.${NAME}`], { cwd: repo.top });
  }
}
