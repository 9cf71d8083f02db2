// A stamp is a string that changes whenever one of its files is written, created or deleted.
import { statSync, type Stats } from 'node:fs';
import { stat } from 'node:fs/promises';

export async function stampOf(files: readonly string[]): Promise<string> {
  return (await Promise.all(files.map((file) => stat(file).then(describe, () => '')))).join();
}

/** The synchronous form, for a short-lived process. */
export function stampSync(files: readonly string[]): string {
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
