// How an agent goes on in a fresh context after a handoff, with no keystroke.
import type { Text } from '../base/message';
import type { AgentId } from './agent';
import type { HookInput } from './hooks';

export interface RelayRoute {
  agent: AgentId;
  trigger: RelayTrigger;
  /** What the agent is told to do once it has handed off. */
  instruction: string;
  /** Why the session behind a hook call cannot take this route. */
  obstacle(call: HookInput): Promise<Text | undefined> | Text | undefined;
}

/** What clears the context. */
export type RelayTrigger =
  /** Baton's code in the agent, which calls `baton relay` after each turn. */
  | { by: 'mod' }
  /** The model, with a tool. Baton's `reset` hook guards it, and the brief is the only text that follows. */
  | { by: 'tool' }
  /** The answer to the hook at the end of the turn. */
  | { by: 'hook'; answer(prompt: string): string }
  /** The editor, which opens the agent's panel. */
  | { by: 'editor' };

export const END_TURN = 'End your turn with one short sentence. Baton then goes on in a fresh context by itself.';
