// The default names and folders of state files.
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import type { StateKind } from '../base/config';

export const FOLDERS = ['', 'docs', 'memory-bank'];
export const RALPH_FOLDERS = ['scripts/ralph', 'ralph', '.ralph'];

/** In order of preference. Matched case-insensitively. */
const NAMES: Record<StateKind, string[]> = {
  progress: ['PROGRESS.md', 'claude-progress.txt', 'claude-progress.md', 'progress.txt', 'session-handoff.md'],
  decisions: ['DECISIONS.md', 'decisionLog.md', 'decision-log.md', 'decision_log.md'],
  features: ['feature_list.json', 'feature-list.json', 'features.json', 'prd.json'],
};

export function defaultName(kind: StateKind): string {
  return NAMES[kind][0] ?? '';
}

/** The default names for a kind of state file, in the folder of `file`. */
export function namesLike(kind: StateKind, file: string): string[] {
  return NAMES[kind].map((name) => path.posix.join(path.posix.dirname(file), name));
}

/** The default names for a kind of state file, in every folder that Baton searches. */
export function usualNames(kind: StateKind): string[] {
  return FOLDERS.flatMap((folder) => NAMES[kind].map((name) => path.posix.join(folder, name)));
}

export function archiveName(file: string): string {
  const { dir, name, ext } = path.posix.parse(file);
  return path.posix.join(dir, `${name}-archive${ext}`);
}

/** Existing files with a default name, by folder and then name. `readdir` gives the real case on any disk. */
export async function findCandidates(root: string): Promise<Record<StateKind, string[]>> {
  const listings = await Promise.all(
    FOLDERS.map(async (folder) => ({ folder, names: (await readdir(path.join(root, folder)).catch(() => [])).sort() })),
  );
  const matching = (kind: StateKind): string[] =>
    listings.flatMap(({ folder, names }) =>
      NAMES[kind]
        .flatMap((wanted) => names.filter((name) => name.toLowerCase() === wanted.toLowerCase()))
        .map((name) => path.posix.join(folder, name)),
    );
  return { progress: matching('progress'), decisions: matching('decisions'), features: matching('features') };
}
