// The interface for reading an agent's sessions. `agents.ts` lists the implementations.
import type { Text } from '../base/message';
import type { Branches, PassageReader, SessionEvent, TurnTracker } from './events';
import type { Reading } from './reading';

export type AgentId = 'claude-code' | 'codex' | 'gemini-cli' | 'reported';

/** Overrides for the agents' home folders. They take precedence over the environment. */
export type AgentHomes = Partial<Record<AgentId, string>>;

/** What never changes about a transcript. */
export interface Identity {
  id: string;
  /** The folder that the session works in. */
  cwd: string;
  /** The harness's name, if the reader supports several harnesses. */
  name?: string;
}

export interface WindowSize {
  size: number;
  source: 'reported' | 'setting' | 'model' | 'assumed';
  /** Where the size came from. */
  detail: Text;
  /** The agent compacts only after this size is passed, so the last replies may exceed it. */
  isSoft?: boolean;
}

/** `recent` may omit sessions that started before yesterday. `quick` may also omit those that are slow to find. */
export type SearchScope = 'quick' | 'recent' | 'all';

/** A transcript, up to an offset. */
export interface Segment {
  file: string;
  end: number;
}

export type ProcessState = 'running' | 'gone' | 'unknown';

export interface Agent {
  id: AgentId;
  name: string;
  /** The agent's command. It takes a first prompt as an argument, after `promptFlag` if there is one. */
  command?: string;
  promptFlag?: string;
  /** The environment variable for the agent's folder, and the folder's default name in the user's home. */
  home: { variable: string; folder: string };
  /** The environment variable that gives the session's id to the agent's shell commands. */
  sessionVariable: string;
  /** If any of these variables is set, the process was started by the agent. */
  shellVariables: string[];
  /** What the user types to compact, and whether that takes an instruction. */
  compactCommand?: string;
  compactTakesInstruction: boolean;

  /** Transcripts that may belong to `root`. */
  listTranscripts(home: string, root: string, scope: SearchScope): Promise<string[]>;
  /** Undefined if the file is not this agent's, or has no header yet. The result `subagent` never changes. */
  identify(file: string): Promise<Identity | 'subagent' | undefined>;
  /** The transcripts of a session's subagents, whose edits count as the session's. */
  listSubagents(file: string): Promise<string[]>;
  /** The earlier parts of a conversation that are stored in other files, oldest first. */
  listBases?(file: string): Promise<Segment[]>;
  /** Whether a session's process is alive, if the agent records that. */
  processOf?(home: string, id: string): Promise<ProcessState>;

  /** Updates the reading with one record. */
  meter(reading: Reading, record: unknown): void;
  /** Creates a function that assigns records to turns and tracks rewinds. */
  turnTracker?(branches: Branches): TurnTracker;
  /** The events in a record. `calls` collects the tool calls whose results have not been read yet. */
  eventsOf(record: unknown, calls: Map<string, unknown>): SessionEvent[];
  /** What the user typed, if the record is a prompt. */
  promptOf(record: unknown): string | undefined;
  /** Creates a reader for the conversation. Absent if the agent's files contain no conversation. */
  passageReader?(): PassageReader;
  /** Whether the session is in plan mode, for an agent whose hooks do not report it. */
  isPlanning?(file: string): Promise<boolean>;
  /** A string in every compaction record, used to find one without parsing the other records. */
  compactionMark: string;
  /** Strings in the rare records that set a title or a window, which stay valid long after they are written. */
  persistentMarks?: string[];

  /** Possible window sizes, the most reliable first. */
  windows(reading: Reading, home: string, cwd: string): Promise<WindowSize[]>;
  /** The settings files on which those sizes depend. */
  windowFiles?(home: string, cwd: string): string[];
  /** The percentage used, rounded as the agent's own meter rounds it. */
  percent(tokens: number, window: number): number;
}
