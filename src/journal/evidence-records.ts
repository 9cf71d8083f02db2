// The journal's records of evidence: checks, the commands of features, and restores.
import type { Text } from '../base/message';

export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

/** One run of the check. Key: the code's fingerprint and the branch. */
export interface CheckRecord {
  command: string | null;
  outcome: 'passed' | 'failed' | 'not-run';
  /** Why it was not run, did not finish, or is not healthy although its failures are accepted. */
  reason: Text | null;
  exitCode: number | null;
  durationMs: number;
  /** Null if the output named no test. */
  tests: TestCounts | null;
  failures: string[];
  /** Failing tests that the user has accepted as old. */
  accepted: string[];
  /** The exit code that those failures alone gave. */
  acceptedExitCode: number | null;
  /** The fingerprint of the code that was checked. Null without git. */
  fingerprint: string | null;
  /** A snapshot of that code. */
  snapshot: string | null;
  /** The name of the log with the output. */
  log: string | null;
  /** Null on a detached HEAD. Version 0.1.0 did not record this field or those below. */
  branch?: string | null;
  /** For each of `failures`, a hash of its file and title. */
  failureIds?: string[];
  /** How many tests ran, or else how many packages or lines reported a result. Null if the output does not show it. */
  extent?: number | null;
  /** Set while failures are accepted. */
  baseline?: CheckBaseline;
  /** A `checkReport` path that the check did not write. */
  missingReport?: string;
}

export interface CheckBaseline {
  /** For each of `accepted`, a hash of its file and title; empty where only the name is known. */
  ids: string[];
  /** The minimum `extent` for the check to be healthy. */
  extent: number;
  /** When the failures were accepted; empty if that is unknown. */
  since: string;
}

/** The check's result for one state of the code. Key: the fingerprint. */
export interface VerdictRecord {
  /** As in the `Baton-Check` trailer. */
  result: string;
  /** There was no new failure. */
  isGreen: boolean;
  snapshot: string | null;
  /** Null on a detached HEAD. */
  branch: string | null;
}

/** The result of a feature's command, shared by all worktrees. Key: a hash of the feature's wording. */
export interface ReceiptRecord {
  /** The feature's id and title at the time. */
  feature: string;
  title: string;
  /** `confirmed`: a person followed the steps by hand. */
  outcome: 'passed' | 'failed' | 'confirmed';
  /** The command that was run. For a person's verdict, the command that is remembered for the feature. */
  command: string | null;
  byHand: boolean;
  /** Why the command did not pass, if the exit code does not explain it. */
  reason: Text | null;
  exitCode: number | null;
  durationMs: number;
  tests: TestCounts | null;
  fingerprint: string | null;
  log: string | null;
  /** The feature was verified before this failure, perhaps by a receipt from another branch. */
  regressed: boolean;
  /** Null on a detached HEAD and without git. Version 0.1.0 did not record it. */
  branch?: string | null;
}

/** What is needed to undo a restore. Release 0.1.0 recorded neither the branch nor the commit. */
export interface RestoreUndo {
  /** The snapshot from before the restore. */
  safety: string;
  files: string[];
  /** Null for a detached HEAD. */
  branch?: string | null;
  head?: string | null;
}

/** Written before a restore changes anything, and again when it has finished. */
export interface RestoreRecord extends RestoreUndo {
  target: string;
  /** The files that keep what pulls and merges brought in. */
  merged?: string[];
  /** After a partial undo: the files that have not been undone yet. */
  rest?: RestoreUndo;
  /** The process that performs the restore. Null once it has finished. */
  process: string | null;
}
