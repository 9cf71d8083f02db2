// Reads the reports that one run writes. Existing reports that the run does not rewrite are ignored.
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { unicodeDecoder } from '../../base/encoding';
import { ifExists } from '../../base/errors';
import type { JunitReport } from './junit';
import { addCounts, type TestResults } from './results';

export interface Reports {
  /** Undefined if no report could be read. */
  results: TestResults | undefined;
  /** The error of each failing test. */
  messages: string[];
  /** The files that the run wrote. */
  files: string[];
  /** A pattern for which the run wrote no file. */
  missing: string | undefined;
  /** A file that is not well-formed. */
  broken: string | undefined;
}

/** Call this before the run, and call the returned function after it. */
export async function watchReports(
  root: string,
  patterns: readonly string[],
): Promise<(exitedWith0: boolean) => Promise<Reports>> {
  const { findReports, parseJunit } = await import('./junit');
  const stampOf = async (file: string): Promise<string> => {
    const stats = await ifExists(stat(path.resolve(root, file), { bigint: true }));
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeNs}` : '';
  };
  const before = new Map<string, string>();
  for (const pattern of patterns) {
    for (const file of await findReports(root, pattern)) before.set(file, await stampOf(file));
  }

  return async (exitedWith0) => {
    const read = new Map<string, JunitReport>();
    let [missing, broken]: (string | undefined)[] = [];
    for (const pattern of patterns) {
      const found = (await findReports(root, pattern)).sort();
      for (const file of found) {
        if (read.has(file) || (await stampOf(file)) === before.get(file)) continue;
        try {
          const bytes = await readFile(path.resolve(root, file));
          const results = parseJunit(unicodeDecoder(bytes).decode(bytes), root, exitedWith0);
          if (results) read.set(file, results);
        } catch {
          broken ??= file;
        }
      }
      if (!found.some((file) => read.has(file))) missing ??= pattern;
    }
    const all = [...read.values()];
    const tests = addCounts(all.flatMap((results) => results.tests ?? []));
    const results = tests ? { tests, failures: all.flatMap(({ failures }) => failures) } : undefined;
    return { results, messages: all.flatMap(({ messages }) => messages), files: [...read.keys()], missing, broken };
  };
}
