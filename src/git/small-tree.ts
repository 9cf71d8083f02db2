// Lists a small work tree, whose file times a hook can check faster than it can start git.
import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { checksum } from '../base/checksum';
import { stampSync } from '../base/stamp';
import { listPaths } from './exec';
import type { Repository } from './repository';

/** Checking this many takes about as long as starting git. */
const MOST_ENTRIES = 400;
const INDEX_ENTRY_BYTES = 100;

/** A change to the tree changes the stamp: a new file changes its folder's time. */
export interface TreeListing {
  entries: string[];
  stamp: number;
}

/** The files and folders that git does not ignore. Undefined if there are too many. */
export async function listSmallTree({ gitDir, prefix }: Repository, root: string): Promise<TreeListing | undefined> {
  const indexBytes = statSync(path.join(gitDir, 'index'), { throwIfNoEntry: false })?.size ?? 0;
  if (indexBytes > MOST_ENTRIES * INDEX_ENTRY_BYTES) return undefined;
  // Only this lists a folder just if a rule names it. One that merely has ignored files can get others.
  const args = [
    'status',
    '--porcelain',
    '-z',
    '--ignored=matching',
    '--no-renames',
    '--ignore-submodules',
    '-unormal',
    '--',
    '.',
  ];
  const listed = (await listPaths(args, { cwd: root })).filter((entry) => entry.startsWith('!! '));
  const ignored = new Set(listed.map((entry) => entry.slice('!! '.length + prefix.length)));
  const [entries, stamps] = [[] as string[], [] as string[]];
  const visit = (name: string, isFolder: boolean): boolean => {
    const entry = path.join(root, name);
    // A folder is stamped before it is listed, so that no file can be added unnoticed.
    stamps.push(stampSync([entry]));
    if (entries.push(entry) > MOST_ENTRIES) return false;
    return (isFolder ? readdirSync(entry, { withFileTypes: true }) : []).every((child) => {
      const below = name + child.name + (child.isDirectory() ? '/' : '');
      return child.name === '.git' || ignored.has(below) || visit(below, child.isDirectory());
    });
  };
  return visit('', true) ? { entries, stamp: checksum(stamps.join()) } : undefined;
}
