import { execFileSync } from 'node:child_process';

/** Encodes with the system's `iconv`, so that no test relies on the library under test. */
export const iconv = (encoding: string) => (text: string) =>
  execFileSync('iconv', ['-f', 'UTF-8', '-t', encoding], { input: text });
