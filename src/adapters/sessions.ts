// How an agent's sessions are found and read. A session's file is its transcript, whatever the format.
import type { Stats } from 'node:fs';
import type { Text } from '../base/message';
import type { SessionEvent, TranscriptPassage } from './events';
import type { Reading } from './reading';

export interface SessionReader {
  /** Transcripts that may belong to `root`. */
  list(home: string, root: string, scope: SearchScope): string[] | Promise<string[]>;
  /**
   * Undefined if the file is not this agent's, or has no header yet. The result `subagent` never changes. A session that
   * works in several folders prefers one in `root`.
   */
  identify(file: string, root?: string): Promise<Identity | 'subagent' | undefined>;
  /** It may continue a session in a second file, whose name sorts after that of the first. */
  continuesInNewFile?: true;
  /** When the user leaves a session for another, the agent keeps it open, and reports its end late or never. */
  staysOpen?: true;
  /** For an agent that begins a new file when it clears a session's context: the files before this one, oldest first. */
  listEarlier?(file: string): string[];
  /** The transcripts of a session's subagents, whose edits count as the session's. */
  listSubagents?(file: string): string[] | Promise<string[]>;
  /** Whether a session's process is alive, if the agent records that. */
  processOf?(home: string, id: string): ProcessState;
  /** Whether the session is in plan mode, for an agent whose hooks do not report it. */
  isPlanning?(file: string): Promise<boolean>;

  transcript: TranscriptReader;

  /** Possible window sizes, the most reliable first. */
  windows(reading: Reading, home: string, cwd: string): WindowSize[] | Promise<WindowSize[]>;
  /** The settings files on which those sizes depend. */
  windowFiles?(home: string, cwd: string): string[];
  /** The percentage used, rounded as the agent's own meter rounds it. */
  percent: (tokens: number, window: number) => number;
}

/** `recent` may omit sessions that started before yesterday. `quick` may also omit those that are slow to find. */
export type SearchScope = 'quick' | 'recent' | 'all';

/** What never changes about a transcript. */
export interface Identity {
  id: string;
  /** The folder that the session works in. */
  cwd: string;
  /** The harness's name, if the reader supports several harnesses. */
  name?: string;
  /** Any other file of the same session says more. */
  isFallback?: true;
}

export type ProcessState = 'running' | 'gone' | 'unknown';

export interface WindowSize {
  size: number;
  source: 'reported' | 'setting' | 'model' | 'observed' | 'assumed';
  /** Where the size came from. */
  detail: Text;
  /** The agent compacts only after this size is passed, so the last replies may exceed it. */
  isSoft?: boolean;
  /** Where the agent is expected to compact, if that is well below the size that its own meter divides by. */
  compactsAt?: number;
}

/** `common/transcript/` builds one for a file of JSON Lines, and one for a file that is rewritten whole. */
export interface TranscriptReader {
  /** False if the transcript contains only the usage. */
  hasConversation: boolean;
  /** An edit may have no time of its own, and then its step has that of an earlier one. */
  lacksEditTimes?: true;
  follow(file: string): UsageFollower;
  /** Collects what `pick` returns for each step, in order. */
  read<T>(file: string, pick: (step: Step) => readonly T[], range?: ReadRange): Promise<Conversation<T>>;
  /** The first value that `pick` finds in about the first `bytes` bytes. */
  findFirst<T>(file: string, bytes: number, pick: (step: StepHead) => T | undefined): Promise<T | undefined>;
}

/** Keeps the usage of one session up to date. */
export interface UsageFollower {
  /** Called whenever the file has changed. */
  update(stats: Stats): Promise<Reading>;
  /** The id of the session's last compaction, which may be older than what `update` has read. */
  lastCompaction(): Promise<string | null>;
  /** How far it has read, as JSON. With that and its last reading, a follower in another process can resume. */
  position?(): unknown;
  resume?(reading: Reading, position: unknown): void;
}

export interface ReadRange {
  /** Read only about this much, from the end. */
  bytes?: number;
  /** Leave out the history that a fork or a revert has inherited from other files. */
  isOwnOnly?: boolean;
}

export interface Conversation<T> {
  shown: T[];
  /** The values from turns that were rewound or rolled back. */
  withdrawn: T[];
  /** The file in which the conversation starts, if that start was not read. */
  unreadStart: string | undefined;
}

export interface StepHead {
  time: number | undefined;
  /** What the user typed, if this step starts a turn or was typed during one. */
  prompt: string | undefined;
}

/** One step of a conversation, in a form that is the same for every agent. It is valid only while it is being visited. */
export interface Step extends StepHead {
  /** A position in the transcript, which grows with each step. Undefined for inherited history. */
  offset: number | undefined;
  events: SessionEvent[];
  /** The session's usage after this step. */
  reading: Readonly<Reading>;
  /** The tool calls that have no result yet. */
  openCalls: number;
  /** What the step adds to the text of the conversation. Call it once for every step, or never. */
  passages(): TranscriptPassage[];
  /** Everything that the agent stored for the step, including what it added to the context itself. */
  source(): string;
  /** The model request that the step records, if the agent records each one. Call it once for every step, or never. */
  request?(): ModelRequest | undefined;
}

/** A request that has the session's own conversation as its input. */
export interface ModelRequest {
  /** Steps with the same id record the same request. Undefined if only one step records it. */
  id: string | undefined;
  /** Its input, including what was cached. Null if the provider gave no count. */
  tokens: number | null;
}
