// OpenCode's database also holds credentials, so Baton never opens it. Its plugin writes these records instead.
import type { Task } from '../events';

export type SessionRecord =
  /** The first of a file. `parent` is set for a subagent. */
  | { type: 'session'; recordedIn: string; id: string; folder: string; parent: string | undefined }
  /** `text` is what the user typed. It is absent from a prompt that Baton sent. */
  | { type: 'prompt'; message: string; text: string | undefined }
  | { type: 'reply' | 'summary' | 'title'; text: string }
  /** `window` is absent if the model states no limit. */
  | { type: 'usage'; tokens: number; model: string; window: number | undefined; endsTurn: boolean }
  | { type: 'call'; id: string; tool: string; input: unknown }
  /** `exit` is null for a command that was stopped, and absent for one that the user ran. */
  | { type: 'result'; id: string; output: string; isError: boolean; exit: unknown; patched: string[] }
  | { type: 'todos'; tasks: Task[] }
  | { type: 'error'; text: string; isLimit: boolean }
  /** `autoAt` is the count that made the agent compact by itself. */
  | { type: 'compaction'; id: string; model: string | undefined; autoAt: number | undefined }
  /** The first message that is undone. Without one, all are restored. */
  | { type: 'revert'; message: string | undefined }
  /** Text that Baton adds to a message in every request. */
  | { type: 'addition'; message: string; text: string }
  | { type: 'idle' };

export type RecordType = SessionRecord['type'];

/** A string that only the lines of this type contain. */
export function markOf(type: RecordType): string {
  return `{"type":"${type}"`;
}
