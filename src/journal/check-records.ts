// The journal's records of the project's check.
export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

export interface CheckRecord {
  command: string | null;
  outcome: 'passed' | 'failed' | 'not-run';
  /** Why it was not run, or did not finish. */
  reason: string | null;
  exitCode: number | null;
  durationMs: number;
  /** Null if the output named no test. */
  tests: TestCounts | null;
  failures: string[];
  /** Failing tests that the user has accepted as old. */
  accepted: string[];
  /** The exit code that those failures alone gave. */
  acceptedExitCode: number | null;
  /** The code that it ran on; null without git. */
  fingerprint: string | null;
  /** A snapshot of that code. */
  snapshot: string | null;
  /** The log that holds its output. */
  log: string | null;
  /** Null on a detached HEAD. Version 0.1.0 did not record it. */
  branch?: string | null;
}

/** What the check said of one state of the code. Its key is the fingerprint. */
export interface VerdictRecord {
  /** As in the `Baton-Check` trailer. */
  result: string;
  /** There was no new failure. */
  isGreen: boolean;
  snapshot: string | null;
  /** Null on a detached HEAD. */
  branch: string | null;
}
