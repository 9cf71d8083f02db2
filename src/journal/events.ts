// The journal's record types. What is stored here must open in every later release.
import type { DirectionRecord, PlanRecord, RunRecord, WishRecord } from './run-records';
import type { ActionRecord, DeliverableRecord, MatterRecord, ToldRecord } from './work-records';

export const JOURNAL_FORMAT = 1;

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

/** What became of a feature's command. Its key stands for the feature's wording. */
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
  /** It failed, and has been verified before. */
  regressed: boolean;
}

/** Written before a restore changes anything, and again when it has finished. */
export interface RestoreRecord {
  target: string;
  /** The snapshot that undoes it. */
  safety: string;
  files: string[];
  /** The process that is carrying it out; null once it has finished. */
  process: string | null;
}

/** Its key is the session. */
export interface HandoffRecord {
  session: string | null;
  /** Names the session's stretch since its last compaction. */
  epoch: string | null;
  /** How full the session was. */
  tokens: number | null;
  percent: number | null;
  /** A person reviewed it in the editor. */
  reviewed: boolean;
  /** Its commit could not be made. */
  refused: boolean;
  /** The items that it was told to drop. */
  dropped: readonly string[];
  /** The changes that it was told to leave out. */
  excluded?: readonly string[];
  /** What it was told is done, and the same with each number replaced by its step. */
  done?: { given: readonly string[]; meant: readonly string[] };
  commit: string | null;
  snapshot: string | null;
  /** What the session changed, as far as git shows. */
  files: string[];
}

/** An agent has really called Baton's hook. Its key is the session. */
export interface HookRecord {
  agent: string;
  event: string;
}

/** What was uncommitted when a hook saw a session begin. Its key is the session. */
export interface StartRecord {
  /** Each with the id of its content; null for a deletion, a link or a large file. */
  uncommitted: { path: string; id: string | null }[];
}

/** Initialize wrote a file, which held no other uncommitted change. Its key is the file. */
export interface SetupRecord {
  /** Of the text that it left. */
  hash: string;
}

/** An agent was asked whether it has finished a step. Its key stands for the session and the step. */
export type ReminderRecord = Record<string, never>;

/** A session was told to hand off. Its key names the session, its stretch since a compaction, and the occasion. */
export interface NoticeRecord {
  percent: number | null;
}

/** The user wants a session to hand off. Its key is the session. */
export interface RequestRecord {
  delivered: boolean;
}

export interface EventData {
  check: CheckRecord;
  verdict: VerdictRecord;
  receipt: ReceiptRecord;
  restore: RestoreRecord;
  handoff: HandoffRecord;
  hook: HookRecord;
  start: StartRecord;
  setup: SetupRecord;
  reminder: ReminderRecord;
  notice: NoticeRecord;
  request: RequestRecord;
  matter: MatterRecord;
  action: ActionRecord;
  deliverable: DeliverableRecord;
  told: ToldRecord;
  plan: PlanRecord;
  run: RunRecord;
  wish: WishRecord;
  direction: DirectionRecord;
}

export type EventType = keyof EventData;

export interface JournalEvent<T extends EventType = EventType> {
  v: number;
  id: string;
  time: string;
  worktree: string;
  type: T;
  /** A newer event of the same type and key takes its place. */
  key?: string;
  data: EventData[T];
}
