// Finds a folder's git checkout without starting git, since agents look for settings at its top.
import path from 'node:path';
import { foldersUp } from '../../base/paths';
import { statOf, textOf } from './files';

export interface Checkout {
  top: string;
  /** The top of the main checkout. It differs from `top` in a linked worktree. */
  main: string;
}

/** Outside a repository, the folder itself. */
export function checkoutOf(folder: string): Checkout {
  for (const top of foldersUp(folder)) {
    const entry = statOf(path.join(top, '.git'));
    if (!entry) continue;
    const link = entry.isFile() ? textOf(path.join(top, '.git')).trim() : '';
    const main = /^gitdir: (.*)[\\/]\.git[\\/]worktrees[\\/][^\\/]+$/.exec(link)?.[1];
    return { top, main: path.resolve(top, main ?? '') };
  }
  return { top: folder, main: folder };
}
