// Runs the check or a feature's command, determines the outcome, and writes the log. The same rules apply to both.
import { existsSync } from 'node:fs';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { describeDuration } from '../base/duration';
import { msg, type Text } from '../base/message';
import { markLastCommand, withPipefail } from '../base/rewrite-command';
import { runShell, type ShellControls, type ShellOptions, type ShellResult } from '../base/shell';
import type { Project } from '../git/project';
import { writeLog } from '../journal/logs';
import { packageScripts, whyAlwaysPasses } from './cannot-fail';
import { findCauses, type Cause, type FailureNames } from './results/causes';
import { missingTool } from './results/missing-tool';
import { watchReports, type Reports } from './results/reports';
import { countRun, mergeResults, type TestResults } from './results/results';
import { readTestOutput, saysNoTestRan, type TestOutput } from './results/test-output';

const HIDES_STATUS = msg`it exits 0 whatever the code does, and showed no test results`;

export interface TestRunOptions extends ShellControls {
  cwd: string;
  timeoutMs: number;
  /** Added to the environment. */
  env?: NodeJS.ProcessEnv;
  /** Paths or globs of the JUnit XML that the command writes. */
  reports?: readonly string[];
  /** A missing report is not a failure. */
  mayNotReport?: boolean;
}

interface WatchedRun extends ShellResult {
  /** The last command of an `&&` chain, if the chain stopped before reaching it. */
  unreached?: string;
}

export interface TestRun extends WatchedRun, TestResults {
  /** `not-run` says nothing about the code: it was cancelled, lacks a tool, or hides its own status. */
  outcome: 'passed' | 'failed' | 'not-run';
  /** Why it was not run, or what is wrong besides failing tests and an exit code. */
  reason: Text | null;
  /** A test runner ran and found nothing to do. Its exit code may still be 0. */
  noTestRan: boolean;
  /** The number of tests that ran. Without a count, the number of packages or lines that report a result. */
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
  // Removing the root gives a test the same name in every worktree.
  const shown = readTestOutput(result.output.replaceAll(root + path.sep, ''));
  const results = reports?.results ? mergeResults(reports.results, shown) : shown;
  const verdict = judge(result, results, shown, reports, options.timeoutMs);
  const couldBeMissing = result.ending === 'exited' && result.exitCode !== null && result.exitCode !== 0;
  const missing = couldBeMissing && missingTool(command, result, shown.hasSummary || results.tests !== null, root);
  const extent = countRun(results.tests) + (reports?.results ? 0 : shown.resultLines);
  // Without test results, the exit code is the only evidence.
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
  const failed = (reason: Text | null): Pick<TestRun, 'outcome' | 'reason'> => ({ outcome: 'failed', reason });
  if (ending === 'cancelled') return { outcome: 'not-run', reason: 'cancelled' };
  if (ending === 'timed-out') return failed(msg`timed out after ${describeDuration(timeoutMs)}`);
  if (exitCode === null) return failed(msg`it was killed`);
  if (reports?.broken !== undefined) return failed(msg`the report ${reports.broken} is not well-formed XML`);
  if (exitCode === 0 && reports?.missing !== undefined && !shown.hasSummary) {
    return failed(msg`it wrote no report at ${reports.missing}`);
  }
  // A script's own pipe or `|| true` can hide the runner's exit code.
  const hidesFailure =
    Boolean(tests?.failed) || (shown.hasSummary && failures.some(({ isSuite }) => isSuite || !tests));
  if (exitCode === 0 && !hidesFailure) return { outcome: 'passed', reason: null };
  return failed(shown.endedEarly ? msg`the test run ended early` : null);
}

const CAUSES_KEPT = 5;
const MESSAGES_KEPT = 20;

/** The log of a failed run keeps the lines that explain it. `failing` lists the failures by their recorded names. */
export function writeTestLog(
  project: Project,
  { outcome, output, failures, reports }: TestRun,
  failing: FailureNames = { failures: failures.map(({ title }) => title), accepted: [] },
): Promise<string | null> {
  if (outcome !== 'failed') return writeLog(project, output);
  const causesIn = (text: string): Cause[] => findCauses(text, project.root, failing);
  // A runner that writes a report may print nothing.
  const reported = causesIn(output).some(({ failure }) => failure)
    ? []
    : (reports?.messages.slice(0, MESSAGES_KEPT) ?? []);
  const whole = [output, ...reported].join('\n');
  const excerpts = causesIn(whole).map(({ excerpt }) => excerpt);
  return writeLog(project, whole, excerpts.slice(0, CAUSES_KEPT).join('\n\n'));
}
