// How an agent calls Baton's hook, and how Baton answers it.
import type { AgentId } from './agent';
import type { Reading } from './reading';

/**
 * A point in a session at which Baton is called. `tool` is after a tool, `stop` the end of a turn, and `reset` before
 * the model clears its own context. Text at `stop` or `reset` keeps the agent from it.
 */
export type Moment = 'start' | 'prompt' | 'tool' | 'compact' | 'reset' | 'stop' | 'end';

export interface HookInput {
  /** The agent's own name for the moment. */
  event: string;
  moment: Moment;
  session: string;
  /** Set inside a subagent, which has its parent's session and transcript. */
  subagent?: string | undefined;
  transcript: string | undefined;
  cwd: string | undefined;
  /** The folder in which the session started, if the agent says so. */
  startFolder?: string | undefined;
  /** The agent is continuing because a hook kept it from stopping. */
  isStopHookActive?: boolean;
  /** The agent reports that it is in plan mode. */
  isPlanning?: boolean;
  /** The session begins with an empty context: it is not resumed or compacted. */
  isFresh?: boolean;
  /** The session continues after a compaction. */
  isCompacted?: boolean;
  /** The last session that a relay has cleared in this process. */
  relayedFrom?: string | undefined;
  /** The agent has found this hook in another agent's settings. */
  isBorrowed?: boolean;
}

export interface Hooks {
  agent: AgentId;
  /** The id of the connector that installs these hooks. They pass it as `--agent`. */
  connector: string;
  /**
   * Whether the call is this agent's. `isNamed` means that the hook is in this agent's settings. That is not always
   * proof, since some agents run the hooks of others.
   */
  recognises(input: unknown, isNamed: boolean): boolean;
  /** Whether a call that no agent recognises is this one's, provided that its transcript has this agent's format. */
  mayOwnTranscript?(input: unknown): boolean;
  /** Undefined for an event that needs no answer. */
  parse(input: unknown, isNamed: boolean): HookInput | undefined;
  answers: Answers;
  /** It accepts text at a session's start, but does not call that hook again after a compaction. */
  lacksStartAfterCompaction?: true;
  /** Whether the agent has taken the last brief out of the session's context again. It is asked at each prompt. */
  hasLostBrief?(transcript: string): Promise<boolean>;
  /** Adds a message for the user alone to the answer at the end of a turn, if the agent can show one. */
  tellUser?(text: string, answer: string | undefined): string;
  glance: Glance;
}

/** The output that brings a text to the model, for each moment at which the agent accepts one. */
export type Answers = Partial<Record<Moment, (text: string, event: string) => string>>;

/** A look at a transcript that is quick enough to follow every tool call. */
export interface Glance {
  /** The usage after the last reply. `model` is the one that the session had before. */
  latest(file: string, model: string | null): Promise<Reading>;
  /** Whether there may have been a compaction since the file had this size. */
  mayHaveCompacted(file: string, size: number): Promise<boolean>;
}
