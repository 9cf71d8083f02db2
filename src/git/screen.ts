// Decides which files must stay out of snapshots and checkpoints.
import { closeSync, lstatSync, openSync, readSync } from 'node:fs';
import path from 'node:path';
import { hasCode } from '../base/errors';
import { looksLikeSecret } from '../base/secrets';

export const MAX_BYTES = 10 * 1024 * 1024;
const MAX_UNTRACKED_BYTES = 200 * 1024 * 1024;
const head = Buffer.alloc(8192);

export const REASONS = {
  secret: 'looks like a secret',
  large: 'larger than 10 MB',
  repository: 'a repository of its own',
  unreadable: 'cannot be read',
  excess: 'untracked files exceed 200 MB',
  sparse: 'outside the sparse checkout',
  key: 'its change holds a key',
  generated: 'a dependency or build folder that git does not ignore',
  submodule: 'inside a submodule; commit it there',
} as const;

export interface Skipped {
  path: string;
  reason: string;
}

/**
 * Why git lists this path but Baton should not store it; `gone` if no file stands there any more.
 * Synchronous, since a first snapshot asks about every file and the thread pool makes that several times slower.
 */
export function screen(top: string, name: string): keyof typeof REASONS | 'gone' | undefined {
  const file = path.join(top, name);
  try {
    const stats = lstatSync(file);
    if (stats.isSymbolicLink()) return undefined;
    if (stats.isDirectory()) {
      return lstatSync(path.join(file, '.git'), { throwIfNoEntry: false }) ? 'repository' : 'gone';
    }
    if (!stats.isFile()) return 'unreadable';
    if (stats.size > MAX_BYTES) return 'large';
    const descriptor = openSync(file, 'r');
    try {
      return looksLikeSecret(path.basename(name), head.toString('latin1', 0, readSync(descriptor, head)))
        ? 'secret'
        : undefined;
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    // Node cannot name a file whose name is not UTF-8, which is not the same as its being gone.
    return hasCode(error, 'ENOENT', 'ENOTDIR') && !name.includes('\ufffd') ? 'gone' : 'unreadable';
  }
}

/** The largest of the untracked files, as many as must be left out for the rest to fit. */
export function overAllowance(top: string, untracked: readonly string[]): Set<string> {
  const sizes = untracked.map((name) => ({ name, size: sizeOf(path.join(top, name)) }));
  let total = 0;
  return new Set(
    sizes
      .filter(({ size }) => size <= MAX_BYTES)
      .sort((a, b) => a.size - b.size)
      .filter(({ size }) => (total += size) > MAX_UNTRACKED_BYTES)
      .map(({ name }) => name),
  );
}

function sizeOf(file: string): number {
  try {
    return lstatSync(file).size;
  } catch {
    return 0;
  }
}
