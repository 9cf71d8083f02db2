// The journal's record types. Every later release must be able to read them.
import type { Text } from '../base/message';
import type { CheckRecord, ReceiptRecord, RestoreRecord, VerdictRecord } from './evidence-records';
import type { DirectionRecord, PlanRecord, RunRecord, StopRequestRecord } from './run-records';
import type { ActionRecord, DeliverableRecord, NotifiedRecord, PendingItemRecord } from './work-records';

export const JOURNAL_FORMAT = 1;

/** Key: the session. */
export interface HandoffRecord {
  session: string | null;
  /** Identifies the part of the session since its last compaction. */
  epoch: string | null;
  /** How much of its transcript the handoff covers. */
  transcript?: { file: string; bytes: number } | undefined;
  /** How full the context window was. */
  tokens: number | null;
  percent: number | null;
  /** A person reviewed the handoff in the editor. */
  reviewed: boolean;
  /** The commit could not be made. */
  refused: boolean;
  /** The items that the caller asked to drop. */
  dropped: readonly string[];
  /** The changes that the caller asked to leave out. */
  excluded?: readonly string[];
  /** The completed steps as the caller gave them, and with each step number resolved to its text. */
  done?: { given: readonly string[]; meant: readonly string[] };
  commit: string | null;
  snapshot: string | null;
  /** What the session changed, as far as git shows. */
  files: string[];
  /** Both are absent for the default task. */
  task?: string | undefined;
  branch?: string | null | undefined;
}

/** Proof that an agent has called Baton's hook. Key: the session. */
export interface HookRecord {
  agent: string;
  event: string;
  /** The identity of the agent's process, if Baton could find it. */
  process?: string | undefined;
}

/** The uncommitted files when a hook saw a session start. Key: the session. */
export interface StartRecord {
  /** Each with the id of its content; null for a deletion, a link or a large file. */
  uncommitted: { path: string; id: string | null }[];
}

/** Initialize wrote a file that had no other uncommitted change. Key: the file. */
export interface SetupRecord {
  /** The hash of the written text. */
  hash: string;
}

/** An agent was asked whether it has finished a step. Key: the session and the step. */
export type ReminderRecord = Record<string, never>;

/** A session was asked to hand off. Key: the session, its epoch and the reason. */
export interface NoticeRecord {
  percent: number | null;
  /** The relay was on, and the user had not asked for the handoff. */
  mayRelay?: boolean | undefined;
  /** What rules the relay out all the same. */
  obstacle?: Text | undefined;
}

/** Going on in a fresh context after a handoff. Each state replaces the one before. Key: the handoff's event. */
export interface RelayRecord {
  /** `due` until the agent's turn ends, `started` once the fresh context is asked for, and `arrived` once it has begun. */
  state: 'due' | 'started' | 'arrived' | 'declined';
  agent: string;
  /** The session that handed off. */
  from: string;
  /** The session that goes on. It is the same one in an agent that clears its context in place. */
  to?: string | undefined;
  /** Why it was declined. */
  why?: Text | undefined;
  /** It was declined for a message that came after the handoff, so the agent is asked to hand off again. */
  isOvertaken?: true;
  /** For the editor, which starts it: the turn has ended by itself, and was not cancelled. */
  hasTurnEnded?: true;
  /** The place of the fresh context in its line of relays. The one that the user began is 1. */
  number: number;
  /** The relays since the user's last word, including this one. */
  unattended: number;
  /** How many of the latest relays changed no code. */
  idle: number;
  /** The code's fingerprint at the handoff. */
  code: string | null;
  /** The transcripts of this line of relays that contain words of the user, oldest first. */
  transcripts: string[];
}

/** The user wants a session to hand off. Key: the session. */
export interface HandoffRequestRecord {
  delivered: boolean;
}

/** The task that a branch is on, for a caller that has none of its own. Key: the branch. */
export interface SelectionRecord {
  task: string;
  /** When the newest task known then began, by the clock of its own machine. */
  newest: string;
}

/** The task that a session is on. Key: the session. */
export interface BindingRecord extends SelectionRecord {
  branch: string | null;
  /** The task that the session was on, until somebody else finished it. */
  finished?: string | undefined;
}

/** What a session has taken on. Key: the session. */
export interface HoldRecord {
  agentName: string;
  /** Null for a caller whose transcript Baton cannot read. */
  transcript: { agent: string; file: string } | null;
  /** For a caller without hooks: the identity of a process that ends with it. */
  process?: string;
  /** A run holds its feature for as long as its process lives. */
  isRun?: boolean;
  branch: string | null;
  task: string;
  /** `key` is that of the feature's receipts. */
  feature: { key: string; id: string; title: string } | null;
}

/** The task for which a decision was recorded. Key: a hash of the decision's title. */
export interface DecisionRecord {
  task: string;
}

/** The user was told that two sessions edit one file. Key: the sessions and the file. */
export type OverlapRecord = Record<string, never>;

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
  request: HandoffRequestRecord;
  relay: RelayRecord;
  matter: PendingItemRecord;
  action: ActionRecord;
  deliverable: DeliverableRecord;
  told: NotifiedRecord;
  plan: PlanRecord;
  run: RunRecord;
  wish: StopRequestRecord;
  direction: DirectionRecord;
  selection: SelectionRecord;
  binding: BindingRecord;
  hold: HoldRecord;
  decision: DecisionRecord;
  overlap: OverlapRecord;
}

export type EventType = keyof EventData;

export interface JournalEvent<T extends EventType = EventType> {
  v: number;
  id: string;
  time: string;
  worktree: string;
  type: T;
  /** A newer event of the same type and key replaces this one. */
  key?: string;
  data: EventData[T];
}
