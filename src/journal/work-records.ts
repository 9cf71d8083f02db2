// The journal's records of pending work. Each event contains the whole state, so only the newest one matters.
import type { Text } from '../base/message';

/** A question for the user, an awaited outside result, or a missing precondition. Key: the item's id. */
export interface PendingItemRecord {
  kind: 'question' | 'wait' | 'block';
  text: Text;
  options: Text[];
  /** A shell command that exits 0 once the result is available. */
  until: string | null;
  /** The question asks whether a run may use a command. The run reads the answer, so no session is notified. */
  isApproval?: true;
  opened: string;
  /** Null while it is open. */
  closed: { by: 'person' | 'agent' | 'command'; answer: string | null } | null;
}

export type ActionState = 'awaiting-approval' | 'running' | 'unconfirmed' | 'not-done' | 'done';

/** The processes of one attempt at an action. */
export interface Attempt {
  /** Baton's process, until it has recorded the result, and the command's first process. */
  processes: string[];
  /** A unique id in the environment of every process that the command starts. */
  mark: string;
  /** The PID namespace of these processes. They are not visible from another one, such as a container's. */
  namespace: string;
}

/** Key: the action's key, shared by all worktrees of the repository. */
export interface ActionRecord {
  state: ActionState;
  /**
   * The shell text with secrets masked, a hash of the exact arguments, and the folder from the top of the repository.
   * Null if a person resolved a key whose record is lost.
   */
  command: { text: string; hash: string; folder: string } | null;
  /** The project that last requested the action. */
  root: string;
  wasStarted: boolean;
  needsApproval: boolean;
  /** The fingerprint of the code when approval was asked for or given. */
  code: string | null;
  approval: { until: string | null } | null;
  /** Why the action is in this state. */
  reason: Text | null;
  settledBy: 'probe' | 'person' | null;
  attempt: Attempt | null;
  exitCode: number | null;
  stdout: string | null;
  stderr: string | null;
}

/** Key: the deliverable's id, which is derived from its path. */
export interface DeliverableRecord {
  path: string;
  /** The project that contains the file, if that is a run's worktree. */
  root?: string;
  title: string;
  draft: boolean;
  size: number;
  hash: string;
  /** While the file has this stamp it is not read again. */
  stamp: string;
  withdrawn: boolean;
}

/** The events that a session has been notified of. Key: the session. */
export interface NotifiedRecord {
  events: string[];
}
