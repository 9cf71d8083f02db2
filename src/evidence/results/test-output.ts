// Finds test counts and failing tests in a command's output. This is the fallback when there is no report.
import { stripVTControlCharacters } from 'node:util';
import { stringAt, tryParse } from '../../base/json';
import { countMatches } from '../../base/text';
import { TEST_FILE } from './node-test';
import { addCounts, countRun, type TestResults } from './results';
import { distinct, goPackages, PLAIN, RUNNERS, titles, type Runner } from './runners';

export interface TestOutput extends TestResults {
  /** Whether a runner printed a summary. Without one, any line that begins with FAIL is treated as a failure. */
  hasSummary: boolean;
  /** Tests were left out because a runner crashed or stopped early. */
  endedEarly: boolean;
  /** The number of packages, Go subtests or lines that report a result but are not included in `tests`. */
  resultLines: number;
}

const LONGEST_LINE = 1000;
/** What pnpm, Turborepo, Lerna, Yarn, concurrently and Docker Compose put before each line of a package's output. */
const PREFIX = /^(?:(?:➤ YN0000: )?\[[^\]]+\]:?|\S+ +\||(?:\S*[^\s:] )?\S+:)(?: |$)/;

/** What runners print, instead of a summary, when they find nothing to run. */
const NO_TESTS =
  /^(?:=+ )?no tests ran in |^=+ \d+ warnings? in |^(?:=+ )?[\d/]+ tests? collected.* in [\d.]+s|^(?:Error: )?No tests? (?:files )?(?:were )?found|^No tests executed|^No test (?:matches|is available)|^\[\w+\] No tests to run|\[no test(?: files|s to run)\]$|^1\.\.0$|^No projects matched the filters|^None of the selected packages has a|^No tasks were executed/m;

export function readTestOutput(raw: string): TestOutput {
  const all = streamsOf(raw).map(({ source, text }) => {
    const read = readStream(text);
    const failures = read.failures.map((failure) => ({
      ...failure,
      file: [source, failure.file].filter(Boolean).join('/'),
    }));
    return { ...read, failures };
  });
  const summed = all.filter(({ hasSummary }) => hasSummary);
  const counted = summed.length > 0 ? summed : all;
  return {
    tests: addCounts(counted.flatMap(({ tests }) => tests ?? [])),
    failures: counted.flatMap(({ failures }) => failures),
    hasSummary: summed.length > 0,
    endedEarly: counted.some(({ endedEarly }) => endedEarly),
    resultLines: counted.reduce((total, { resultLines }) => total + resultLines, 0),
  };
}

export function saysNoTestRan(raw: string, command = ''): boolean {
  const { tests, resultLines, hasSummary } = readTestOutput(raw);
  const output = streamsOf(raw)
    .map(({ text }) => text)
    .join('\n');
  if (hasSummary && resultLines > 0) return false;
  // Go passes a test even if no subtest matched the filter. Only the package's line shows that.
  const packages = runnersIn(output).length === 1 ? goPackages(output) : [];
  if (packages.length > 0 && packages.every(({ failed, hasTests }) => !failed && !hasTests)) return true;
  if (!tests) return NO_TESTS.test(output);
  // From version 22, node:test counts a file in which no test matched as one pass.
  const isFiltered = /--test-(?:name-pattern|skip-pattern|only)/.test(`${command} ${output}`);
  const emptyFiles = titles(output, /^(?:✔|ok \d+ -) (\S+)(?: \(.*\))?$/gm).filter(({ title }) =>
    TEST_FILE.test(title),
  );
  return countRun(tests) <= (isFiltered ? emptyFiles.length : countMatches(output, /^1\.\.0\n# Subtest: /gm));
}

function runnersIn(text: string): Runner[] {
  return Object.values(RUNNERS).filter(
    ({ summary, signature }) => text.match(summary) && (signature?.test(text) ?? true),
  );
}

function readStream(text: string): TestOutput {
  const known = runnersIn(text);
  const runners = known.length > 0 ? known : [PLAIN];
  // Without -v, `go test` names failing tests but does not count passing ones.
  const isQuietGo = known.includes(RUNNERS.go as Runner) && !/^=== RUN/m.test(text);
  const tests = addCounts(
    runners
      .filter((runner) => !isQuietGo || runner !== RUNNERS.go)
      .flatMap(({ summary, count }) => Array.from(text.matchAll(summary), ([line]) => count(line, text))),
  );
  const hasSummary = known.length > 0 || tests !== null;
  const passLines = hasSummary ? 0 : countMatches(text, /^(?:PASS(?:ED)?:?|✓|✔|ok) /gm);
  const subtests = known.includes(RUNNERS.go as Runner) ? countMatches(text, /^ +--- (?:PASS|FAIL): /gm) : 0;
  return {
    tests,
    failures: runners.flatMap(({ failures }) =>
      typeof failures === 'function' ? failures(text) : distinct(titles(text, failures)),
    ),
    hasSummary,
    endedEarly: known.some(({ endedEarly }) => endedEarly?.(text)),
    resultLines: isQuietGo ? goPackages(text).filter(({ hasTests }) => hasTests).length : passLines + subtests,
  };
}

/** Converts output to plain text. If several packages ran at once, each package's lines become a separate stream. */
export function streamsOf(raw: string): { source: string; text: string }[] {
  const lines = stripVTControlCharacters(withoutGoJson(raw))
    .split(/\r?\n/)
    .map((line) =>
      line
        .slice(line.lastIndexOf('\r') + 1)
        .slice(0, LONGEST_LINE)
        .trimEnd(),
    );
  const whole = lines.join('\n');
  const prefixOf = (line: string): string => PREFIX.exec(line)?.[0].trimEnd() ?? '';
  const groups = new Map<string, string[]>();
  for (const line of lines) {
    const prefix = prefixOf(line);
    if (!prefix) continue;
    const group = groups.get(prefix) ?? [];
    group.push(line.slice(prefix.length + 1));
    groups.set(prefix, group);
  }
  // If there is an unprefixed summary, a prefixed one was logged by a test, unless pnpm announced that prefix.
  const announced = new Set(Array.from(whole.matchAll(/^(\S+ \S+)\$ /gm), ([, name = '']) => `${name}:`));
  const hasOwnSummary = runnersIn(whole).length > 0;
  const streams = new Map(
    Array.from(groups, ([prefix, own]) => [prefix, own.join('\n')] as const).filter(
      ([prefix, text]) =>
        announced.has(prefix) || (!hasOwnSummary && (runnersIn(text).length > 0 || NO_TESTS.test(text))),
    ),
  );
  return [
    { source: '', text: lines.filter((line) => !streams.has(prefixOf(line))).join('\n') },
    ...Array.from(streams, ([prefix, text]) => ({
      source: /[\w@][^\s\]:]*|\./.exec(prefix.replace('YN0000', ''))?.[0] ?? '',
      text,
    })),
  ];
}

/** `go test -json` wraps each line of the usual output in an event, and may mix those of several packages. */
function withoutGoJson(raw: string): string {
  const packages = new Map<string, string>();
  const rest = raw.replace(/^\{"(?:Time|Action|ImportPath)":.*\}\r?\n/gm, (line) => {
    const event = tryParse(line);
    const name = stringAt(event, 'Package') ?? stringAt(event, 'ImportPath');
    if (name === undefined) return line;
    packages.set(name, (packages.get(name) ?? '') + (stringAt(event, 'Output') ?? ''));
    return '';
  });
  return [...packages.values(), rest].join('');
}
