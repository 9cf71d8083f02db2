// Runs a command that tests something, and judges the run. The check and a feature's command are judged alike.
import { existsSync } from 'node:fs';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { markLastCommand } from '../base/chain';
import { describeDuration } from '../base/duration';
import { withPipefail } from '../base/pipefail';
import { runShell, type ShellOptions, type ShellResult, type Watching } from '../base/shell';
import { whyAlwaysPasses } from './cannot-fail';
import { packageScripts } from './package-scripts';
import { missingTool } from './results/missing-tool';
import { watchReports, type Reports } from './results/reports';
import { countRun, mergeResults, type TestResults } from './results/results';
import { readTestOutput, saysNoTestRan, type TestOutput } from './test-output';

const HIDES_STATUS = 'it exits 0 whatever the code does, and showed no test results';

export interface TestRunOptions extends Watching {
  cwd: string;
  timeoutMs: number;
  /** Added to the environment. */
  env?: NodeJS.ProcessEnv;
  /** Paths or globs of the JUnit XML that the command writes. */
  reports?: readonly string[];
  /** The command need not write them. */
  mayNotReport?: boolean;
}

interface WatchedRun extends ShellResult {
  /** The last command of an `&&` chain that stopped before it. */
  unreached?: string;
}

export interface TestRun extends WatchedRun, TestResults {
  /** `not-run` says nothing about the code: it was cancelled, lacks a tool, or hides its own status. */
  outcome: 'passed' | 'failed' | 'not-run';
  /** Why it was not run, or what is wrong besides failing tests and an exit code. */
  reason: string | null;
  /** A test runner ran and found nothing to do. Its exit code may still be 0. */
  noTestRan: boolean;
  /** How much ran: the tests, or without a count the packages or lines that report a result. */
  extent: number;
  reports: Reports | undefined;
}

export async function runTests(
  command: string,
  { reports: patterns = [], mayNotReport, ...options }: TestRunOptions,
): Promise<TestRun> {
  const root = await realpath(options.cwd);
  const readReports = patterns.length > 0 ? await watchReports(root, patterns) : undefined;
  // Without CI, many runners wait for a file to change.
  const result = await runWatched(command, { ...options, env: { CI: process.env.CI || 'true', ...options.env } });
  const written = await readReports?.(result.exitCode === 0);
  const reports = written && mayNotReport ? { ...written, missing: undefined } : written;
  // A test has the same name in every worktree.
  const shown = readTestOutput(result.output.replaceAll(root + path.sep, ''));
  const results = reports?.results ? mergeResults(reports.results, shown) : shown;
  const verdict = judge(result, results, shown, reports, options.timeoutMs);
  const couldBeMissing = result.ending === 'exited' && result.exitCode !== null && result.exitCode !== 0;
  const missing = couldBeMissing && missingTool(command, result, shown.hasSummary || results.tests !== null, root);
  const extent = countRun(results.tests) + (reports?.results ? 0 : shown.resultLines);
  // Where no test shows its result, the exit code is all the evidence that there is.
  const showsTests = extent > 0 && (shown.hasSummary || results.tests !== null);
  const always = verdict.outcome === 'passed' && !showsTests && whyAlwaysPasses(command, await packageScripts(root));
  const obstacle = always === 'hides' ? HIDES_STATUS : missing;
  return {
    ...result,
    ...(obstacle ? { outcome: 'not-run', reason: obstacle } : verdict),
    tests: results.tests,
    failures: results.failures,
    noTestRan:
      always === 'idle' ||
      saysNoTestRan(result.output, command) ||
      (reports?.results !== undefined && countRun(results.tests) === 0),
    extent,
    reports,
  };
}

async function runWatched(command: string, options: ShellOptions): Promise<WatchedRun> {
  if (process.platform === 'win32' || !/\||&&/.test(command)) return runShell(command, options);
  const folder = await mkdtemp(path.join(os.tmpdir(), 'baton-pipes-'));
  try {
    const mark = path.join(folder, 'last');
    const chain = markLastCommand(command, mark);
    const result = await runShell(withPipefail(chain?.command ?? command, folder), options);
    return { ...result, unreached: result.exitCode === 0 || existsSync(mark) ? undefined : chain?.last };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function judge(
  { ending, exitCode }: ShellResult,
  { tests, failures }: TestResults,
  shown: TestOutput,
  reports: Reports | undefined,
  timeoutMs: number,
): Pick<TestRun, 'outcome' | 'reason'> {
  const failed = (reason: string | null): Pick<TestRun, 'outcome' | 'reason'> => ({ outcome: 'failed', reason });
  if (ending === 'cancelled') return { outcome: 'not-run', reason: 'cancelled' };
  if (ending === 'timed-out') return failed(`timed out after ${describeDuration(timeoutMs)}`);
  if (exitCode === null) return failed('it was killed');
  if (reports?.broken !== undefined) return failed(`the report ${reports.broken} is not well-formed XML`);
  if (exitCode === 0 && reports?.missing !== undefined && !shown.hasSummary) {
    return failed(`it wrote no report at ${reports.missing}`);
  }
  // A script's own pipe or `|| true` can hide the runner's exit code.
  const hidesFailure =
    Boolean(tests?.failed) || (shown.hasSummary && failures.some(({ isSuite }) => isSuite || !tests));
  if (exitCode === 0 && !hidesFailure) return { outcome: 'passed', reason: null };
  return failed(shown.brokeOff ? 'the tests broke off before their end' : null);
}
