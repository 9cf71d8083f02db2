// The hook protocol that most agents share: events in PascalCase, with input in snake_case.
import { at, stringAt } from '../../base/json';
import type { HookInput, Moment } from '../hooks';

export type Moments = Readonly<Record<string, Moment>>;

const COMMON_MOMENTS: Moments = {
  SessionStart: 'start',
  UserPromptSubmit: 'prompt',
  PostToolUse: 'tool',
  PostToolUseFailure: 'tool',
  PostToolBatch: 'tool',
  PreCompact: 'compact',
  Stop: 'stop',
  SessionEnd: 'end',
};

export function parseCommonInput(input: unknown, moments = COMMON_MOMENTS): HookInput | undefined {
  const event = stringAt(input, 'hook_event_name') ?? '';
  const moment = Object.hasOwn(moments, event) ? moments[event] : undefined;
  if (!moment) return undefined;
  const source = moment === 'start' ? stringAt(input, 'source') : undefined;
  return {
    event,
    moment,
    session: stringAt(input, 'session_id') || 'unknown',
    subagent: stringAt(input, 'agent_id') || undefined,
    transcript: stringAt(input, 'transcript_path') || undefined,
    cwd: stringAt(input, 'cwd') || undefined,
    isStopHookActive: at(input, 'stop_hook_active') === true,
    isPlanning: stringAt(input, 'permission_mode') === 'plan',
    isFresh: source === 'startup' || source === 'clear' || source === 'new',
    isCompacted: source === 'compact',
  };
}

export function addContext(text: string, event: string): string {
  return JSON.stringify({ hookSpecificOutput: { hookEventName: event, additionalContext: text } });
}

/** Gives the agent another turn, with the text as its prompt. */
export function blockStop(text: string): string {
  return JSON.stringify({ decision: 'block', reason: text });
}

/** The agent shows it to the user, and not to the model. */
export function withSystemMessage(text: string, answer = '{}'): string {
  return JSON.stringify({ ...(JSON.parse(answer) as object), systemMessage: text });
}
