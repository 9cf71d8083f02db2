// The journal's record types. What is stored here must open in every later release.
import type { CheckRecord, VerdictRecord } from './check-records';
import type { ReceiptRecord } from './receipt-records';
import type { RestoreRecord } from './restore-records';
import type { DirectionRecord, PlanRecord, RunRecord, WishRecord } from './run-records';
import type { ActionRecord, DeliverableRecord, MatterRecord, ToldRecord } from './work-records';

export const JOURNAL_FORMAT = 1;

/** Its key is the session. */
export interface HandoffRecord {
  session: string | null;
  /** Names the session's stretch since its last compaction. */
  epoch: string | null;
  /** How much of its transcript the handoff covers. */
  transcript?: { file: string; bytes: number } | undefined;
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
