// Runs a command that tests something, and judges the run. The check and a feature's command are judged alike.
import { describeDuration } from '../base/duration';
import { maskSecrets } from '../base/secrets';
import { runShell, type ShellResult, type Watching } from '../base/shell';
import { clip, oneLine } from '../base/text';
import type { TestCounts } from '../journal/check-records';
import { missingTool } from './missing-tool';
import { readTestOutput, saysNoTestRan } from './test-output';

const KEPT_FAILURES = 2000;

export interface TestRunOptions extends Watching {
  cwd: string;
  timeoutMs: number;
}

export interface TestRun extends ShellResult {
  /** `not-run` says nothing about the code: it was cancelled, or something that it needs is not installed. */
  outcome: 'passed' | 'failed' | 'not-run';
  /** Why it was not run, or what is wrong besides failing tests and an exit code. */
  reason: string | null;
  /** Null if no count was seen. */
  tests: TestCounts | null;
  /** With secrets masked. */
  failures: string[];
  /** A test runner ran and found nothing to do. Its exit code may still be 0. */
  noTestRan: boolean;
}

export async function runTests(command: string, options: TestRunOptions): Promise<TestRun> {
  // Without CI, many runners wait for a file to change.
  const result = await runShell(command, { ...options, env: { CI: process.env.CI || 'true' } });
  const { tests, failures } = readTestOutput(result.output);
  return {
    ...result,
    ...(await judge(result, tests, options)),
    tests,
    failures: failures.slice(0, KEPT_FAILURES).map((name) => clip(oneLine(maskSecrets(name)), 300)),
    noTestRan: saysNoTestRan(result.output),
  };
}

async function judge(
  result: ShellResult,
  tests: TestCounts | null,
  { cwd, timeoutMs }: TestRunOptions,
): Promise<Pick<TestRun, 'outcome' | 'reason'>> {
  const { ending, exitCode } = result;
  if (ending === 'cancelled') return { outcome: 'not-run', reason: 'cancelled' };
  if (ending === 'timed-out') return { outcome: 'failed', reason: `timed out after ${describeDuration(timeoutMs)}` };
  if (exitCode === null) return { outcome: 'failed', reason: 'it was killed' };
  if (exitCode === 0) return { outcome: tests?.failed ? 'failed' : 'passed', reason: null };
  const missing = await missingTool(result, tests !== null, cwd);
  return missing === undefined ? { outcome: 'failed', reason: null } : { outcome: 'not-run', reason: missing };
}
