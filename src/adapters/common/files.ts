// Reads agents' folders and settings. The calls are synchronous, because starting Node's thread pool would take a hook or
// a status line longer than all of its reads.
import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync, statSync, type Stats } from 'node:fs';
import path from 'node:path';
import { tryParse } from '../../base/json';

export const STEM_LIMIT = 200;
/** A file system's clock may be this coarse. */
export const TICK_MS = 2000;

/** One file that cannot be read must not hide the other sessions. Checking first is faster than an exception. */
function unlessUnreadable<T>(file: string, read: () => T): T | undefined {
  try {
    return existsSync(file) ? read() : undefined;
  } catch {
    return undefined;
  }
}

export function namesIn(folder: string): string[] {
  return unlessUnreadable(folder, () => readdirSync(folder)) ?? [];
}

/** Empty if the file cannot be read. */
export function textOf(file: string): string {
  return unlessUnreadable(file, () => readFileSync(file, 'utf8')) ?? '';
}

/** A part of a file. Empty if the file cannot be read. */
export function textAt(file: string, position: number, length: number): string {
  const read = (): string => {
    const [fd, buffer] = [openSync(file, 'r'), Buffer.allocUnsafe(length)];
    try {
      return buffer.toString('utf8', 0, readSync(fd, buffer, 0, length, position));
    } finally {
      closeSync(fd);
    }
  };
  return unlessUnreadable(file, read) ?? '';
}

/** Undefined if the file cannot be read or parsed. */
export function jsonOf(file: string): unknown {
  const text = textOf(file).trim();
  return text ? tryParse(text) : undefined;
}

export function statOf(file: string): Stats | undefined {
  try {
    return statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function transcriptsIn(folder: string): string[] {
  return namesIn(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => path.join(folder, name));
}

/** The prefix of a project's folder name. Different paths can share it, so only the records identify the project. */
export function folderStem(cwd: string): string {
  return cwd
    .replace(/[^a-zA-Z0-9]/g, '-')
    .slice(0, STEM_LIMIT)
    .toLowerCase();
}

/** The transcripts in those folders of `parent` that are named after `root` or a folder below it. */
export function transcriptsNamedAfter(parent: string, root: string): string[] {
  // macOS may store paths in decomposed Unicode, which an agent may normalize first.
  const stems = [root, root.normalize()].map(folderStem);
  return namesIn(parent)
    .filter((name) => stems.some((stem) => name.toLowerCase().startsWith(stem)))
    .flatMap((name) => transcriptsIn(path.join(parent, name)));
}
