// When uncommitted changes were made, as far as the disk tells.
import { lstatSync, readdirSync, type Stats } from 'node:fs';
import path from 'node:path';
import { parentsOf } from '../base/paths';
import { readGitFolders } from '../git/folders';
import { headLogFiles } from '../git/reflog';
import type { Change } from '../git/status';

export interface ChangeTime {
  /** In milliseconds. */
  time: number;
  /** Set for a deletion whose time is only an upper bound: the name of the file or folder that went. */
  unsure?: string;
}

export function timeOfChange(root: string, { path: name, kind, isSubmodule, hasNewMode }: Change): ChangeTime {
  const file = path.join(root, name);
  if (kind === 'deleted') return timeOfDeletion(root, name);
  const gitDir = isSubmodule ? readGitFolders(file)?.gitDir : undefined;
  const reflogs = gitDir === undefined ? [] : headLogFiles(gitDir);
  const stats = [...reflogs, file].map(look).find(Boolean);
  return { time: (hasNewMode ? stats?.ctimeMs : stats?.mtimeMs) ?? 0 };
}

/** A folder's time is that of the last entry that left it or came into it. */
function timeOfDeletion(root: string, name: string): ChangeTime {
  const gone = [...parentsOf(name), name].find((part) => !look(path.join(root, part)));
  // It is only taken out of the index, or a folder stands in its place.
  if (gone === undefined) return { time: Date.now(), unsure: path.posix.basename(name) };
  const folder = path.dirname(path.join(root, gone));
  const stats = look(folder);
  const time = stats?.mtimeMs ?? 0;
  const entries = stats?.isDirectory() ? readdirSync(folder).filter((entry) => entry !== '.git') : [];
  const hasNewcomer = entries.some((entry) => {
    const { birthtimeMs = 0, ctimeMs = 0 } = look(path.join(folder, entry)) ?? {};
    return [birthtimeMs, ctimeMs].some((arrived) => Math.abs(arrived - time) < 50);
  });
  return { time, unsure: hasNewcomer ? path.posix.basename(gone) : undefined };
}

function look(file: string): Stats | undefined {
  try {
    return lstatSync(file);
  } catch {
    return undefined;
  }
}
