import { lstatSync, type Stats } from 'node:fs';
import { readlink, realpath } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { FileError, hasCode, ifExists } from './errors';
import { msg } from './message';

export function isInside(folder: string, target: string, paths = path): boolean {
  const relative = paths.relative(folder, target);
  return relative !== '..' && !relative.startsWith(`..${paths.sep}`) && !paths.isAbsolute(relative);
}

/** The path from `folder` with forward slashes, as git and Baton's output name files. */
export function relativeName(folder: string, target: string, paths = path): string {
  return paths.relative(folder, target).split(paths.sep).join('/');
}

/** For `a/b/c`: `a` and `a/b`. */
export function parentsOf(name: string): string[] {
  return Array.from(name.matchAll(/\/(?!$)/g), ({ index }) => name.slice(0, index));
}

/** Whether `name` is one of `paths`, or is inside one of them. */
export function isWithin(name: string, paths: { has(name: string): boolean }): boolean {
  return paths.has(name) || parentsOf(name).some((folder) => paths.has(folder));
}

/** The `lstat` of `name` below `top`. No link is followed, in any part of the path. */
export function entryAt(top: string, name: string): Stats | undefined {
  const look = (part: string): Stats | undefined => lstatSync(path.join(top, part), { throwIfNoEntry: false });
  return parentsOf(name).every((folder) => look(folder)?.isDirectory()) ? look(name) : undefined;
}

/** Maps a name to its spelling in `names`, on a disk that ignores case and Unicode form. Other names are unchanged. */
export function spellingAmong(top: string, names: readonly string[]): (name: string) => string {
  const fold = (name: string): string => name.normalize().toLowerCase();
  const folded = new Map(names.map((name) => [fold(name), name]));
  return (name) => {
    const other = folded.get(fold(name)) ?? name;
    return other !== name && entryAt(top, other)?.ino === entryAt(top, name)?.ino ? other : name;
  };
}

/** Like `realpath`, but the end of the path, or the target of a link, need not exist. */
export async function resolveLinks(target: string): Promise<string> {
  const real = await ifExists(realpath(target));
  if (real !== undefined || path.dirname(target) === target) return real ?? target;
  const parent = await resolveLinks(path.dirname(target));
  const link = await readlink(target).catch(() => undefined);
  return link === undefined ? path.join(parent, path.basename(target)) : resolveLinks(path.resolve(parent, link));
}

/** The name under which git knows a file, after resolving links. */
export async function realName(root: string, name: string): Promise<string> {
  return relativeName(root, await resolveLinks(path.resolve(root, name)).catch(() => path.resolve(root, name)));
}

/** Resolves a path that a repository names. Throws if it is outside `boundary` or inside `.git`. */
export async function resolveInside(boundary: string, root: string, name: string): Promise<string> {
  const real = await resolveLinks(path.resolve(root, name)).catch((error: unknown) => {
    throw hasCode(error, 'ELOOP')
      ? new FileError(name, null, msg`This link leads back to itself. Point it at a file.`)
      : error;
  });
  if (!isInside(boundary, real) || relativeName(boundary, real).toLowerCase().split('/').includes('.git')) {
    const message = msg`This path leads out of the project’s files, so Baton does not use it. Keep the file inside the project.`;
    throw new FileError(name, null, message);
  }
  return real;
}

/** The folder and its ancestors, nearest first, ending at `last` or the root of the disk. */
export function* foldersUp(folder: string, last?: string, paths = path): Generator<string> {
  for (let current = folder; ; current = paths.dirname(current)) {
    yield current;
    if (current === last || paths.dirname(current) === current) return;
  }
}

export function batonHome(): string {
  return process.env.BATON_HOME || path.join(os.homedir(), '.baton');
}

/** Caches about sessions. Each is a JSON file that names the folder that it concerns as `root`. */
export function sessionCacheFolder(): string {
  return path.join(batonHome(), 'sessions');
}
