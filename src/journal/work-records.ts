// The journal's records of work that waits. Each event holds its subject's whole state, so the newest one says it all.

/** A question for the user, an outside result that is awaited, or a missing precondition. Its key is its id. */
export interface MatterRecord {
  kind: 'question' | 'wait' | 'block';
  text: string;
  options: string[];
  /** A shell command that exits 0 once the result is there. */
  until: string | null;
  /** It asks whether a run may use a command. The run reads the answer itself, so that is news to no session. */
  isApproval?: true;
  opened: string;
  /** Null while it is open. */
  closed: { by: 'person' | 'agent' | 'command'; answer: string | null } | null;
}

export type ActionState = 'awaiting-approval' | 'running' | 'unconfirmed' | 'not-done' | 'done';

/** The processes of one attempt at an action. */
export interface Attempt {
  /** Baton's own, until it has recorded the end, and the command's first. */
  processes: string[];
  /** In the environment of all that the command starts. */
  mark: string;
  /** Names the set of processes that these are among. From another, as in a container, they cannot be seen. */
  namespace: string;
}

/** Its key is the action's, and holds for all of a repository's worktrees. */
export interface ActionRecord {
  state: ActionState;
  /**
   * As shell text with secrets masked, a hash of its exact words, and its folder from the top of the repository. Null if
   * a person settled a key whose record is lost.
   */
  command: { text: string; hash: string; folder: string } | null;
  /** The project from which it was last asked for. */
  root: string;
  wasStarted: boolean;
  needsApproval: boolean;
  /** The fingerprint of the code when approval was asked for or given. */
  code: string | null;
  approval: { until: string | null } | null;
  /** How it came to this state, for people. */
  reason: string | null;
  settledBy: 'probe' | 'person' | null;
  attempt: Attempt | null;
  exitCode: number | null;
  stdout: string | null;
  stderr: string | null;
}

/** Its key is its id, which stands for the path. */
export interface DeliverableRecord {
  path: string;
  /** The project that holds it, if that is a run's. */
  root?: string;
  title: string;
  draft: boolean;
  size: number;
  hash: string;
  /** While the file has this stamp it is not read again. */
  stamp: string;
  withdrawn: boolean;
}

/** The events that a session has heard of. Its key is the session. */
export interface ToldRecord {
  events: string[];
}
