// A stamp changes whenever one of its files is written, appears or goes.
import { statSync, type Stats } from 'node:fs';
import { stat } from 'node:fs/promises';

export async function stampOf(files: readonly string[]): Promise<string> {
  return (await Promise.all(files.map((file) => stat(file).then(describe, () => '')))).join();
}

/** The same without waiting, for a short-lived process. */
export function stampNow(files: readonly string[]): string {
  return files.map(stampOfFile).join();
}

function stampOfFile(file: string): string {
  try {
    return describe(statSync(file, { throwIfNoEntry: false }));
  } catch {
    return '?';
  }
}

function describe(stats: Stats | undefined): string {
  return stats ? `${stats.mtimeMs}:${stats.ctimeMs}:${stats.size}` : '';
}
