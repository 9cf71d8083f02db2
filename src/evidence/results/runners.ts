// How common runners print their counts and failing tests. Adding a runner is one entry.
import { countMatches } from '../../base/text';
import type { TestCounts } from '../../journal/evidence-records';
import { nodeFailures, nodeRunAround } from './node-test';
import type { TestFailure } from './results';

export interface Runner {
  /** One match for each summary. Several add up, as when a project runs several suites. */
  summary: RegExp;
  /** A pattern that the output must also match, if other programs print a similar summary. */
  signature?: RegExp;
  count: (summary: string, output: string) => TestCounts;
  /** A pattern's first group is the title. */
  failures: RegExp | ((output: string) => TestFailure[]);
  /** Whether some tests did not run because the run ended early. */
  endedEarly?: (output: string) => boolean;
}

const PYTEST_OUTCOME = '[1-9]\\d* (?:passed|failed|skipped|deselected|xfailed|xpassed|errors?)';
const UNITTEST_FAILURE = /^(?:FAIL|ERROR): (\w+ \(\S+\))/gm;
const GO_PACKAGE = /^(ok {2}|FAIL)\t(\S+)(.*)$/gm;

function sum(text: string, pattern: RegExp): number {
  return Array.from(text.matchAll(pattern)).reduce((total, match) => total + Number(match[1]), 0);
}

/** "3 passed, 1 failed" */
function numberFirst(text: string): TestCounts {
  return {
    passed: sum(text, /(\d+) (?:x?pass|flaky)/g),
    failed: sum(text, /(\d+) (?:fail|error)/g),
    skipped: sum(text, /(\d+) (?:skip|pending|ignored|todo|xfailed|did not run)/g),
  };
}

/** "Passed: 3, Failed: 1" and "# pass 3" */
function wordFirst(text: string): TestCounts {
  return {
    passed: sum(text, /\bpass(?:ed)?:? +(\d+)/gi),
    failed: sum(text, /\b(?:fail(?:ed|ures)?|errors|cancelled)(?:[:=] *| +)(\d+)/gi),
    skipped: sum(text, /\b(?:skip(?:ped)?|todo)(?:[:=] *| +)(\d+)/gi),
  };
}

/** For runners that print a total instead of the number of passes. */
function fromTotal(total: RegExp, count: (text: string) => TestCounts): (text: string) => TestCounts {
  return (text) => {
    const { failed, skipped } = count(text.replace(/expected failures=\d+/, ''));
    return { passed: Math.max(0, sum(text, total) - failed - skipped), failed, skipped };
  };
}

export const RUNNERS: Record<string, Runner> = {
  'node:test and TAP': {
    summary: /(?:^[#ℹ] (?:pass|fail|cancelled|skipped|todo) +\d+$\n?)+/gm,
    count: (summary, output) => {
      const counts = wordFirst(summary);
      // The summary also counts tests that fail only because a subtest fails, so those are subtracted.
      const { failures, parents } = nodeFailures(nodeRunAround(output, summary));
      return { ...counts, failed: Math.min(counts.failed, Math.max(failures.length, counts.failed - parents)) };
    },
    failures: (output) => nodeFailures(output).failures,
    endedEarly: (output) => /^Bail out!/m.test(output),
  },
  mocha: {
    summary: /^ +\d+ (?:passing \(.*\)|failing|pending)$/gm,
    signature: /^ +\d+ (?:passing \(|failing$)/m,
    count: numberFirst,
    failures: mochaFailures,
  },
  jest: { summary: /^Tests: +.*\d+ total$/gm, count: numberFirst, failures: jestFailures },
  vitest: {
    summary: /^ +Tests +(?:\d+ \w+.*\(\d+\)|no tests)$/gm,
    count: numberFirst,
    failures: (output) => [
      ...distinct(titles(output, /^ FAIL {2}(.+)$/gm)).map(({ title }) => ({
        file: '',
        title,
        isSuite: / \[ \S+ \]$/.test(title) && !title.includes(' > '),
      })),
      ...distinct(titles(output, /^Vitest caught \d+ (unhandled error)/gm)),
    ],
  },
  cargo: {
    summary: /^test result: .*$/gm,
    count: numberFirst,
    failures: cargoFailures,
    endedEarly: (output) =>
      countMatches(output, /^running \d+ tests?$/gm) > countMatches(output, /^test result: /gm) ||
      /^error: could not compile |^ +process didn't exit successfully: .*\((?!exit \w+: 101\))[^(]*\)$/m.test(output),
  },
  pytest: {
    summary: new RegExp(`^(?:=+ )?${PYTEST_OUTCOME}(?:, \\d+ [a-z ]+)* in [\\d.]+ ?s.*$`, 'gm'),
    count: numberFirst,
    // A message follows " - ", which may also appear in a test's parameters.
    failures: (output) =>
      titles(
        output,
        /^(?:FAILED |ERROR |SUBFAILED(?=[([]))((?:[([].*?[)\]] )?\S+?\.py\b(?:::[^\s[]+(?:\[.*?\])?)?)(?: - .*)?$/gm,
      ).map(({ title }) => ({ file: '', title, isSuite: !title.includes('::') })),
    endedEarly: (output) => /^!{3,} .+ !{3,}$|^INTERNALERROR>/m.test(output),
  },
  unittest: {
    summary: /^Ran \d+ tests? in .*\n\n.*$/gm,
    // The summary counts each failing subtest, but the total counts only top-level tests.
    count: (summary, output) =>
      fromTotal(/^Ran (\d+)/g, (text) => ({
        ...wordFirst(text),
        failed: Math.min(wordFirst(text).failed, distinct(titles(output, UNITTEST_FAILURE)).length || Infinity),
      }))(summary),
    failures: UNITTEST_FAILURE,
  },
  go: {
    summary: /^--- (?:PASS|FAIL|SKIP): |^(?:ok {2}|FAIL)\t(?=\S+[\t ])/gm,
    count: (text) => ({
      passed: Number(text.includes('PASS:')),
      failed: Number(text.includes('FAIL:')),
      skipped: Number(text.includes('SKIP:')),
    }),
    failures: goFailures,
    // A test binary that finishes prints its own FAIL line before the package's line.
    endedEarly: (output) =>
      goPackages(output).some(({ failed, text }) => failed && text.includes('--- FAIL: ') && !/^FAIL$/m.test(text)),
  },
  maven: {
    summary: /^(?:\[\w+\] +)?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+$/gm,
    count: fromTotal(/run: (\d+)/g, wordFirst),
    failures: /^(?:\[ERROR\] +)?(?!Tests run)(\S+?)(?: -- | +)Time elapsed.*<<< (?:FAILURE|ERROR)/gm,
  },
  gradle: {
    summary: /^\d+ tests? completed, .*$/gm,
    count: fromTotal(/^(\d+)/g, numberFirst),
    failures: /^(\S.* > .+) FAILED$/gm,
  },
  dotnet: { summary: /^(?:Passed|Failed)! +- Failed: .*$/gm, count: wordFirst, failures: /^ +Failed (.+) \[.*\]$/gm },
  rspec: {
    summary: /^\d+ examples?, \d+ failures?.*$/gm,
    count: fromTotal(/^(\d+)/g, numberFirst),
    failures: /^rspec \S+ # (.+)$/gm,
  },
  phpunit: {
    summary: /^(?:OK \(\d+ tests?|Tests: \d+, Assertions).*$/gm,
    count: fromTotal(/^(?:OK \(|Tests: )(\d+)/g, wordFirst),
    failures: /^\d+\) (\S+::.+)$/gm,
  },
  bun: {
    summary: /^ +\d+ (?:pass|fail|skip)$/gm,
    signature: /^ +\d+ (?:pass|fail)$/m,
    count: numberFirst,
    failures: bunFailures,
  },
  playwright: {
    summary: /^ +\d+ (?:passed \(.*\)|failed|flaky|skipped|did not run)$/gm,
    signature: /^Running \d+ tests? using |^ +\d+ (?:passed \(.*\)|failed)$/m,
    count: numberFirst,
    // The list under the count has only the tests that failed every attempt, not the flaky ones.
    failures: (output) =>
      Array.from(output.matchAll(/^ {2}\d+ failed\n((?: {4}.+\n?)+)/gm), ([, list = '']) => list)
        .flatMap((list) => titles(list, /^ {4}(.+?)(?: ─*)?$/gm))
        .map(({ title }) => ({ file: '', title: withoutPosition(title) })),
    endedEarly: (output) =>
      /^ {2}\d+ (?:interrupted$|errors? w(?:as|ere) not a part)|^Testing stopped early/m.test(output),
  },
};

/** A closing line such as "12 passed, 1 failed", which a script prints after its runners or instead of one. */
export const PLAIN: Runner = {
  summary: /^(?:\w+: )?\d+ (?:passed|failed)(?:, \d+ (?:passed|failed|skipped))+$/gm,
  count: numberFirst,
  failures: /^(?:FAIL(?:ED)?:?|✗|✘|not ok \d* ?-?) +(.+)$/gm,
};

export function titles(output: string, pattern: RegExp): TestFailure[] {
  return Array.from(output.matchAll(pattern), (match) => ({ file: '', title: (match[1] ?? '').trim() }));
}

/** For runners that name a failure more than once. */
export function distinct(failures: readonly TestFailure[]): TestFailure[] {
  return [...new Map(failures.map((failure) => [`${failure.file}\0${failure.title}`, failure])).values()];
}

/** Removes line numbers, so that a test keeps its identity when lines are added above it. */
export function withoutPosition(title: string): string {
  return title.replace(/(\.\w+):\d+:\d+(?= › )| \(line \d+\)(?=$| - )/, '$1');
}

function jestFailures(output: string): TestFailure[] {
  const withoutRecap = output.replace(/^Summary of all failing tests$[^]*?^Test Suites:/gm, '');
  return withoutRecap.split(/^(?= ?(?:FAIL|PASS) )/m).flatMap((section) => {
    const file = /^ ?FAIL +(?:\.\/)?(.+?)(?: \([\d.]+ m?s.*\))?$/m.exec(section)?.[1] ?? '';
    if (/^ ?PASS /.test(section)) return [];
    return titles(section, /^ {2}● (?!Console$)(.+)$/gm).map(({ title }) =>
      title === 'Test suite failed to run' ? { file: '', title: file, isSuite: true } : { file, title },
    );
  });
}

function bunFailures(output: string): TestFailure[] {
  return output
    .replace(/^\d+ tests? failed:$[^]*?^ +\d+ pass$/gm, '')
    .split(/^(?=(?:::group::)?\S+\.[cm]?[jt]sx?:$)/m)
    .flatMap((section) => {
      const file = /^(?:::group::)?(\S+):\n/.exec(section)?.[1] ?? '';
      return titles(section, /^\(fail\) (.+?)(?: \[[\d.]+m?s\])?$/gm).map(({ title }) => ({ file, title }));
    });
}

/** Cargo names each binary on stderr, which may be out of step with the results, so they are paired by order. */
function cargoFailures(output: string): TestFailure[] {
  const binaries = Array.from(
    output.matchAll(/^ +(?:Running (?:unittests )?(\S+) \(.*?([\w-]+)-\w+(?:\.exe)?\)|Doc-tests \S+)$/gm),
    ([, source, name = '']) => (source === undefined ? '' : `${name}/${source.replaceAll('\\', '/')}`),
  );
  const runs = output.split(/^running \d+ tests?$/m);
  return runs.flatMap((text, index) =>
    distinct([
      ...titles(text, /^test (.+?)(?: - should panic)? \.\.\. FAILED$/gm),
      ...titles(text, /^---- (.+) stdout ----$/gm),
    ]).map(({ title }) => ({
      file: binaries.length === runs.length - 1 ? (binaries[index - 1] ?? '') : '',
      title: withoutPosition(title),
    })),
  );
}

/** Each package's output comes before the line that names it. */
export function goPackages(output: string): { name: string; failed: boolean; hasTests: boolean; text: string }[] {
  let start = 0;
  return Array.from(output.matchAll(GO_PACKAGE), ({ 0: line, 1: word, 2: name = '', 3: rest = '', index }) => {
    const text = output.slice(start, index);
    start = index + line.length;
    return { name, failed: word === 'FAIL', hasTests: !/\[(?:no test|\w+ failed)/.test(rest), text };
  });
}

function goFailures(output: string): TestFailure[] {
  const failing = (text: string): TestFailure[] => distinct(titles(text, /^ *--- FAIL: (\S+)/gm));
  const packages = goPackages(output);
  if (packages.length === 0) return failing(output);
  return packages.flatMap(({ name, failed, text }): TestFailure[] => {
    const tests = failing(text).map(({ title }) => ({ file: name, title }));
    return !failed ? [] : tests.length > 0 ? tests : [{ file: '', title: name, isSuite: true }];
  });
}

/** After "N failing", each failure is a numbered title over several lines, the last of which ends in a colon. */
function mochaFailures(output: string): TestFailure[] {
  const recaps = output
    .split(/^ +\d+ failing$/m)
    .slice(1)
    .map((recap) => recap.split(/^ +\d+ passing/m)[0] ?? '');
  return recaps.flatMap((recap) =>
    recap.split(/^(?= {2}\d+\) )/m).flatMap((entry) =>
      titles(entry, /^ {2}\d+\) ((?:.+\n){0,8}?.+):$/gm).map(({ title }) => ({
        // Only the stack names the file, where Mocha called the test.
        file: /^ +at Context\.\S+ \((?:file:\/\/)?(.+?):\d+:\d+\)$/m.exec(entry)?.[1] ?? '',
        title: title.replace(/\n\s*/g, ' '),
      })),
    ),
  );
}
