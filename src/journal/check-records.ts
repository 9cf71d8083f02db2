// The journal's records of the project's check.
export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

/** Its key is the fingerprint and the branch. */
export interface CheckRecord {
  command: string | null;
  outcome: 'passed' | 'failed' | 'not-run';
  /** Why it was not run, did not finish, or is not healthy although its failures are accepted. */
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
  /** Null on a detached HEAD. Version 0.1.0 recorded neither this nor what follows. */
  branch?: string | null;
  /** For each of `failures`, a hash of its file and title. */
  failureIds?: string[];
  /** How much ran: the tests, or else the packages or lines that report a result. Null if the run does not show that. */
  extent?: number | null;
  /** Set while failures are accepted. */
  baseline?: Baseline;
  /** A `checkReport` at which the check wrote nothing. */
  missingReport?: string;
}

export interface Baseline {
  /** For each of `accepted`, a hash of its file and title; empty where only the name is known. */
  ids: string[];
  /** How much must run for the check to be healthy. */
  extent: number;
  /** When the failures were accepted; empty if that is unknown. */
  since: string;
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
