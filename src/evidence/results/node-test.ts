// Reads the failures of node:test from its `tap` and `spec` reporters. Both nest tests by indentation.
import type { TestFailure } from './results';

/** node:test reports a file as one test if it contains no tests or does not load. */
export const TEST_FILE = /^\S+\.[cm]?[jt]sx?$/;
/** `spec` repeats the failures at the end, and names their files only there. */
const RECAP = /^✖ failing tests:$[^]*?(?=^[✔▶>]|$(?![^]))/gm;

interface Open {
  indent: number;
  name: string;
  hasFailure: boolean;
}

/** `parents` counts the suites and tests that fail only because a test inside them does. */
export function nodeFailures(output: string): { failures: TestFailure[]; parents: number } {
  const recap = Array.from(
    (output.match(RECAP) ?? []).join('\n').matchAll(/^test at (.+):\d+:\d+\n✖ (.+?)(?: \([\d.]+ms\))?$/gm),
    ([, file = '', name]) => ({ file, name }),
  );
  const lines = output.replace(RECAP, '').split('\n');
  const failures: TestFailure[] = [];
  let parents = 0;
  let open: Open[] = [];
  for (const [index, line] of lines.entries()) {
    const [, spaces = '', mark, name = ''] =
      /^( *)(# Subtest:|▶|✖|not ok \d+(?: -)?) (.+?)(?: \([\d.]+ms\))?$/.exec(line) ?? [];
    if (mark === undefined || / # TODO|ms\) # /.test(name)) continue;
    const own = open.find(({ indent }) => indent === spaces.length);
    open = open.filter(({ indent }) => indent < spaces.length);
    if (mark === '# Subtest:' || mark === '▶') {
      open.push({ indent: spaces.length, name, hasFailure: false });
      continue;
    }
    const details =
      /^ +---\n[^]*?(?:^ +\.\.\.$|$(?![^]))/my.exec(lines.slice(index + 1, index + 8).join('\n'))?.[0] ?? '';
    const hasFailingChild = own?.name === name && own.hasFailure;
    const place = recap.findIndex((entry) => entry.name === name);
    const hasOwnError = mark === '✖' ? place === 0 : /failureType: '(?!subtestsFailed)/.test(details);
    if (hasFailingChild && !hasOwnError) parents++;
    else {
      const file = /location: '(.+):\d+:\d+'/.exec(details)?.[1] ?? (place < 0 ? '' : recap.splice(place, 1)[0]?.file);
      const title = [...open.map((suite) => suite.name), name].join(' > ');
      failures.push({ file: file ?? '', title, isSuite: TEST_FILE.test(title) });
    }
    for (const suite of open) suite.hasFailure = true;
  }
  return { failures, parents };
}

/** The part of the output that a summary belongs to, in case node:test ran several times. */
export function nodeRunAround(output: string, summary: string): string {
  const at = output.indexOf(summary);
  const before =
    output
      .slice(0, at)
      .replace(RECAP, '')
      .split(/^[#ℹ] duration_ms .*$/m)
      .at(-1) ?? '';
  return before + (output.slice(at).match(RECAP)?.[0] ?? '');
}
