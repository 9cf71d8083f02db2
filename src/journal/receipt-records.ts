// The journal's records of features' commands.
import type { TestCounts } from './check-records';

/** What became of a feature's command. Its key stands for the feature's wording. All worktrees share it. */
export interface ReceiptRecord {
  /** The feature's id and title at the time. */
  feature: string;
  title: string;
  /** `confirmed`: a person walked through the steps. */
  outcome: 'passed' | 'failed' | 'confirmed';
  /** The command that was run; for a person's verdict, the one that is remembered. */
  command: string | null;
  byHand: boolean;
  /** Why it is no pass, where the exit code does not say. */
  reason: string | null;
  exitCode: number | null;
  durationMs: number;
  tests: TestCounts | null;
  fingerprint: string | null;
  log: string | null;
  /** It failed where the feature stood verified, perhaps by a receipt from another branch. */
  regressed: boolean;
  /** Null on a detached HEAD and without git. Version 0.1.0 did not record it. */
  branch?: string | null;
}
