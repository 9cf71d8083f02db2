// One call of the hook, as Claude Code and Codex describe it on standard input.
import { at, stringAt, tryParse } from '../../base/json';

/** The hook events that Baton handles, and the moment in a session that each one marks. */
const MOMENTS = {
  SessionStart: 'start',
  UserPromptSubmit: 'prompt',
  PostToolUse: 'tool',
  PostToolUseFailure: 'tool',
  PostToolBatch: 'tool',
  PreCompact: 'compact',
  Stop: 'stop',
  SessionEnd: 'end',
} as const;

export type HookEvent = keyof typeof MOMENTS;

export interface HookCall {
  event: HookEvent;
  moment: (typeof MOMENTS)[HookEvent];
  agent: 'claude-code' | 'codex';
  session: string;
  /** Set inside a subagent, which has its parent's session and transcript. */
  subagent: string | undefined;
  transcript: string | undefined;
  cwd: string;
  /** The agent is continuing because a Stop hook blocked it from stopping. */
  isStopHookActive: boolean;
  /** The agent reports that it is in plan mode. */
  isPlanning: boolean;
  /** The session begins with an empty context: it is not resumed or compacted. */
  isFresh: boolean;
  /** The session continues after a compaction. */
  isCompacted: boolean;
}

/** Undefined for invalid input and for events that need no answer. `folder` overrides the agent's working folder. */
export function parseCall(text: string, folder?: string): HookCall | undefined {
  const input = tryParse(text.trim());
  const name = stringAt(input, 'hook_event_name') ?? '';
  if (!Object.hasOwn(MOMENTS, name)) return undefined;
  const event = name as HookEvent;
  const transcript = stringAt(input, 'transcript_path') || undefined;
  const isCodex = at(input, 'turn_id') !== undefined || /(?:^|[\\/])rollout-[^\\/]*$/.test(transcript ?? '');
  return {
    event,
    moment: MOMENTS[event],
    agent: isCodex || at(input, 'transcript_path') === null ? 'codex' : 'claude-code',
    session: stringAt(input, 'session_id') || 'unknown',
    subagent: stringAt(input, 'agent_id') || undefined,
    transcript,
    cwd: folder ?? (stringAt(input, 'cwd') || process.cwd()),
    isStopHookActive: at(input, 'stop_hook_active') === true,
    isPlanning: stringAt(input, 'permission_mode') === 'plan',
    isFresh: event === 'SessionStart' && ['startup', 'clear'].includes(stringAt(input, 'source') ?? ''),
    isCompacted: event === 'SessionStart' && stringAt(input, 'source') === 'compact',
  };
}
