// Finds test counts and the names of failing tests in what common runners print. Adding a runner is one entry.
import { stripVTControlCharacters } from 'node:util';
import { countMatches } from '../base/text';
import type { TestCounts } from '../journal/check-records';

export interface TestReport {
  /** Null if no runner's summary was seen. */
  tests: TestCounts | null;
  failures: string[];
}

interface Runner {
  /** One match for each summary. Several add up, as when a project runs several suites. */
  summary: RegExp;
  count: (summary: string, failingNames: number) => TestCounts;
  failures: RegExp | ((output: string) => string[]);
}

const LONGEST_LINE = 1000;

function sum(text: string, pattern: RegExp): number {
  return Array.from(text.matchAll(pattern)).reduce((total, match) => total + Number(match[1]), 0);
}

/** "3 passed, 1 failed" */
function numberFirst(text: string): TestCounts {
  return {
    passed: sum(text, /(\d+) (?:pass|flaky)/g),
    failed: sum(text, /(\d+) (?:fail|error)/g),
    skipped: sum(text, /(\d+) (?:skip|pending|ignored|todo|xfailed)/g),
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

/** For runners that give a total, and leave the passes to be worked out. */
function fromTotal(total: RegExp, count: (text: string) => TestCounts): (text: string) => TestCounts {
  return (text) => {
    const { failed, skipped } = count(text.replace(/expected failures=\d+/, ''));
    return { passed: Math.max(0, sum(text, total) - failed - skipped), failed, skipped };
  };
}

const RUNNERS: Record<string, Runner> = {
  'node:test and TAP': {
    summary: /^[#ℹ] (?:pass|fail|cancelled|skipped|todo) +\d+$/gm,
    count: wordFirst,
    failures: nodeFailures,
  },
  mocha: { summary: /^ +\d+ (?:passing \(.*\)|failing|pending)$/gm, count: numberFirst, failures: mochaFailures },
  jest: {
    summary: /^Tests: +.*\d+ total$/gm,
    count: numberFirst,
    failures: (output) => [
      ...names(output, /^ {2}● (?!Console$|Test suite failed to run$)(.+)$/gm),
      ...names(output, /^ ?FAIL +(\S+).*\n\s*● Test suite failed to run$/gm),
    ],
  },
  vitest: { summary: /^ +Tests +\d+ \w+.*\(\d+\)$/gm, count: numberFirst, failures: /^ FAIL {2}(.+)$/gm },
  cargo: {
    summary: /^test result: .*$/gm,
    count: numberFirst,
    failures: /^test (.+) \.\.\. FAILED$|^---- (.+) stdout ----$/gm,
  },
  pytest: {
    summary: /^(?:=+ )?\d+ [a-z ]+(?:, \d+ [a-z ]+)* in [\d.]+ ?s.*$/gm,
    count: numberFirst,
    failures: /^(?:FAILED |ERROR |SUBFAILED(?=[([]))((?:[([].*?[)\]] )?\S+?\.py\b.*?)(?: - .*)?$/gm,
  },
  unittest: {
    summary: /^Ran \d+ tests? in .*\n\n.*$/gm,
    // Its summary counts each failing subtest, but its total only whole tests.
    count: (summary, failing) =>
      fromTotal(/^Ran (\d+)/g, (text) => ({
        ...wordFirst(text),
        failed: Math.min(wordFirst(text).failed, failing || Infinity),
      }))(summary),
    failures: /^(?:FAIL|ERROR): (\w+ \(\S+\))/gm,
  },
  go: {
    summary: /^--- (?:PASS|FAIL|SKIP): /gm,
    count: (text) => ({
      passed: Number(text.includes('PASS')),
      failed: Number(text.includes('FAIL')),
      skipped: Number(text.includes('SKIP')),
    }),
    failures: /^ *--- FAIL: (\S+)|^FAIL\t(\S+) \[build failed\]/gm,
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
  'bun and playwright': {
    summary: /^ +\d+ (?:pass|fail|skip|passed \(.*\)|failed|flaky|skipped)$/gm,
    count: numberFirst,
    failures: /^\(fail\) (.+?)(?: \[[\d.]+m?s\])?$|^ {2}\d+\) (.+ › .+?) ─*$/gm,
  },
};

/** A closing line such as "12 passed, 1 failed", which a script prints after its runners or instead of one. */
const PLAIN: Runner = {
  summary: /^(?:\w+: )?\d+ (?:passed|failed)(?:, \d+ (?:passed|failed|skipped))+$/gm,
  count: numberFirst,
  failures: /^(?:FAIL(?:ED)?:?|✗|✘|not ok \d* ?-?) +(.+)$/gm,
};

export function readTestOutput(raw: string): TestReport {
  const output = stripVTControlCharacters(raw)
    .split(/\r?\n/)
    .map((line) =>
      line
        .slice(line.lastIndexOf('\r') + 1)
        .slice(0, LONGEST_LINE)
        .trimEnd(),
    )
    .join('\n');
  const known = Object.values(RUNNERS).filter(({ summary }) => output.match(summary));
  const runners = known.length > 0 ? known : [PLAIN];
  const failures = [
    ...new Set(
      runners.flatMap((runner) =>
        typeof runner.failures === 'function' ? runner.failures(output) : names(output, runner.failures),
      ),
    ),
  ];
  const counts = runners.flatMap(({ summary, count }) =>
    Array.from(output.matchAll(summary), ([text]) => count(text, failures.length)),
  );
  const total = (key: keyof TestCounts): number => counts.reduce((all, count) => all + count[key], 0);
  // Without -v, `go test` names failing tests but does not count passing ones.
  const passesUnknown = known.includes(RUNNERS.go as Runner) && !/^=== RUN/m.test(output);
  return {
    tests:
      counts.length === 0 || passesUnknown
        ? null
        : { passed: total('passed'), failed: total('failed'), skipped: total('skipped') },
    failures,
  };
}

/** What runners print, instead of a summary, when they find nothing to run. */
const NO_TESTS =
  /^(?:=+ )?no tests ran in |^(?:Error: )?No tests? (?:files )?(?:were )?found|^No tests executed|^No test (?:matches|is available)|^\[\w+\] No tests to run|\[no test(?: files|s to run)\]$|^1\.\.0$/m;

export function saysNoTestRan(raw: string): boolean {
  const output = stripVTControlCharacters(raw).replaceAll('\r\n', '\n');
  const { tests } = readTestOutput(output);
  // From version 22, node:test counts a file in which no test matched as one pass.
  if (tests) return tests.passed + tests.failed <= countMatches(output, /^1\.\.0\n# Subtest: /gm);
  return NO_TESTS.test(output) && !/^ok +\t\S+\t(?!.*\[no tests to run\])/m.test(output);
}

function names(output: string, pattern: RegExp): string[] {
  return Array.from(output.matchAll(pattern), (match) => (match[1] ?? match[2] ?? '').trim());
}

/** Both reporters nest tests by indentation. A suite fails because its tests do, and is no failure of its own. */
function nodeFailures(output: string): string[] {
  const failures: string[] = [];
  let open: { indent: number; name: string; hasFailure: boolean }[] = [];
  for (const line of (output.split(/^✖ failing tests:$/m)[0] ?? '').split('\n')) {
    const [, spaces = '', mark, name = ''] =
      /^( *)(# Subtest:|▶|✖|not ok \d+(?: -)?) (.+?)(?: \([\d.]+ms\))?$/.exec(line) ?? [];
    if (mark === undefined || / # TODO/.test(name)) continue;
    const own = open.find(({ indent }) => indent === spaces.length);
    open = open.filter(({ indent }) => indent < spaces.length);
    if (mark === '# Subtest:' || mark === '▶') open.push({ indent: spaces.length, name, hasFailure: false });
    else {
      if (own?.name !== name || !own.hasFailure) failures.push([...open.map((suite) => suite.name), name].join(' > '));
      for (const suite of open) suite.hasFailure = true;
    }
  }
  // Files are not named, so two of them can have a test of the same name.
  const seen = new Map<string, number>();
  return failures.map((name) =>
    seen.set(name, (seen.get(name) ?? 0) + 1).get(name) === 1 ? name : `${name} (${seen.get(name) ?? 0})`,
  );
}

/** After "N failing", each failure is a numbered title over several lines, the last of which ends in a colon. */
function mochaFailures(output: string): string[] {
  const recaps = output
    .split(/^ +\d+ failing$/m)
    .slice(1)
    .map((recap) => recap.split(/^ +\d+ passing/m)[0] ?? '');
  return recaps
    .flatMap((recap) => names(recap, /^ {2}\d+\) ((?:.+\n){0,8}?.+):$/gm))
    .map((title) => title.replace(/\n\s*/g, ' '));
}
