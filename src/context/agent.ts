// What Baton must know about an agent. Each agent is one such reader, listed in `agents.ts`.
import type { Branches, Follower } from './branches';
import type { SessionEvent } from './events';
import type { Narrator } from './passage';
import type { Reading } from './reading';

export type AgentId = 'claude-code' | 'codex' | 'gemini-cli' | 'reported';

/** Folders that replace those which the environment names. */
export type AgentHomes = Partial<Record<AgentId, string>>;

/** What never changes about a transcript. */
export interface Identity {
  id: string;
  /** The folder that the session works in. */
  cwd: string;
  /** The harness's name, where the reader serves many. */
  name?: string;
}

export interface WindowSize {
  size: number;
  source: 'reported' | 'setting' | 'model' | 'assumed';
  /** Where the size came from, for people. */
  detail: string;
  /** The agent acts only after this size is passed, so the last replies may exceed it. */
  isSoft?: boolean;
}

/** Short of `all`, a listing may leave out what was begun before yesterday; at `quick`, also what takes work to find. */
export type Reach = 'quick' | 'recent' | 'all';

/** A transcript, up to an offset. */
export interface Segment {
  file: string;
  end: number;
}

export type ProcessState = 'running' | 'gone' | 'unknown';

export interface Agent {
  id: AgentId;
  name: string;
  /** Its command, which takes an opening prompt as an argument: after `promptFlag`, if it has one. */
  command?: string;
  promptFlag?: string;
  /** The variable that names its folder, and that folder's default name in the home folder. */
  home: { variable: string; folder: string };
  /** The variable in which its shell commands find the session's id. */
  sessionVariable: string;
  /** Any of these in the environment shows that a command was started by it. */
  shellVariables: string[];
  /** What the user types to compact, and whether that takes an instruction. */
  compactCommand?: string;
  compactTakesInstruction: boolean;

  /** Transcripts that may belong to `root`. */
  listTranscripts(home: string, root: string, reach: Reach): Promise<string[]>;
  /** `subagent` is final. Undefined means that the file is not this agent's, or does not say yet. */
  identify(file: string): Promise<Identity | 'subagent' | undefined>;
  /** The transcripts of a session's subagents, whose edits are the session's. */
  listSubagents(file: string): Promise<string[]>;
  /** The earlier parts of a conversation that lie in other files, oldest first. */
  listBases?(file: string): Promise<Segment[]>;
  /** Whether a session's process lives, for an agent that keeps a record of it. */
  processOf?(home: string, id: string): Promise<ProcessState>;

  /** Advances the meter by one record. */
  meter(reading: Reading, record: unknown): void;
  /** Starts to sort the records into turns, and to follow rewinds. */
  follower?(branches: Branches): Follower;
  /** What a record says has happened. `calls` keeps the tool calls whose result has not been read yet. */
  eventsOf(record: unknown, calls: Map<string, unknown>): SessionEvent[];
  /** What the user typed, if this record is that. */
  promptOf(record: unknown): string | undefined;
  /** Starts a reading of the conversation. Absent where the files hold none. */
  narrator?(): Narrator;
  /** Whether the session may only plan, for an agent whose hooks do not say. */
  isPlanning?(file: string): Promise<boolean>;
  /** Bytes that every compaction record holds, to find one without parsing the rest. */
  compactionMark: string;
  /** The same for the rare records that state a title or a window, which hold long after they are written. */
  lastingMarks?: string[];

  /** Sizes that the window may have, the most credible first. */
  windows(reading: Reading, home: string, cwd: string): Promise<WindowSize[]>;
  /** The settings files on which those sizes depend. */
  windowFiles?(home: string, cwd: string): string[];
  /** The share used, as the agent's own meter rounds it. */
  percent(tokens: number, window: number): number;
}
