// The test results of a run, from its report or its output.
import type { TestCounts } from '../../journal/evidence-records';

export interface TestFailure {
  /** The test's file, or its package where a runner names no file. Empty if unknown. */
  file: string;
  title: string;
  /** A whole file or package failed, so that its tests did not run. */
  isSuite?: boolean;
}

export interface TestResults {
  /** Null if no count was seen. */
  tests: TestCounts | null;
  failures: TestFailure[];
}

const NAMES_FILE = /\.(?:py::|[cm]?[jt]sx? [>›] )/;

export function addCounts(counts: readonly TestCounts[]): TestCounts | null {
  const total = (key: keyof TestCounts): number => counts.reduce((all, count) => all + count[key], 0);
  return counts.length === 0 ? null : { passed: total('passed'), failed: total('failed'), skipped: total('skipped') };
}

/** Skipped tests did not run. */
export function countRun(tests: TestCounts | null): number {
  return tests ? tests.passed + tests.failed : 0;
}

/** The report's results, plus failures that appear only in the output, such as a file that did not load. */
export function mergeResults(report: TestResults, output: TestResults): TestResults {
  const bare = (title: string): string => title.replace(/::|[\s>›]/g, '');
  const unpaired = output.failures.map((failure) => ({ failure, title: bare(failure.title) }));
  const failures = report.failures.map((reported) => {
    const title = bare(reported.title);
    const alike = unpaired.filter((shown) => shown.title.endsWith(title));
    const match = alike.find(({ failure }) => failure.file === reported.file) ?? alike[0];
    if (!match) return reported;
    unpaired.splice(unpaired.indexOf(match), 1);
    // A test keeps its name when a report is turned on or off.
    const { file, title: shown } = match.failure;
    return { ...match.failure, file: file || (NAMES_FILE.test(shown) ? '' : reported.file) };
  });
  if (output.failures.length > report.failures.length) failures.push(...unpaired.map(({ failure }) => failure));
  const missesSome =
    (output.tests?.failed ?? 0) > Math.max(failures.length, report.tests?.failed ?? 0) ||
    countRun(output.tests) > countRun(report.tests);
  return { tests: missesSome ? output.tests : report.tests, failures };
}
