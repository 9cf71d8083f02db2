// Git stores only whether a file is executable, so a snapshot keeps other permissions beside its tree.
import type { Stats } from 'node:fs';
import { entryAt, parentsOf } from '../base/paths';

/** By the name of a file or folder, from the top of the work tree. */
export type Permissions = Record<string, number>;

const USUAL = [0o644, 0o755];

/** Those of the files, and of their folders, that differ from what git gives. */
export function unusualPermissions(top: string, names: readonly string[]): Permissions {
  return permissionsOf(top, names, (mode) => !USUAL.includes(mode));
}

/** Those that keep others out. In a work tree that does so as a whole, there is nothing to keep apart. */
export function privatePermissions(top: string, names: readonly string[]): Permissions {
  const keepsOut = (mode: number): boolean => (mode & 0o004) === 0;
  return keepsOut(entryAt(top, '')?.mode ?? 0) ? {} : permissionsOf(top, names, keepsOut);
}

function permissionsOf(top: string, names: readonly string[], counts: (mode: number) => boolean): Permissions {
  if (process.platform === 'win32') return {};
  const all = [...new Set(names.flatMap((name) => [...parentsOf(name), name]))].sort();
  return Object.fromEntries(
    all.flatMap((name) => {
      const stats = look(top, name);
      return stats && !stats.isSymbolicLink() && counts(stats.mode & 0o777) ? [[name, stats.mode & 0o777]] : [];
    }),
  );
}

function look(top: string, name: string): Stats | undefined {
  try {
    return entryAt(top, name);
  } catch {
    return undefined; // A file that cannot be examined is not stored either.
  }
}

export function permissionFor(permissions: Permissions | undefined, name: string): number | undefined {
  return permissions && Object.hasOwn(permissions, name) ? permissions[name] : undefined;
}
