// Codex's hook calls.
import { at, stringAt } from '../../base/json';
import { addContext, blockStop, parseCommonInput, withSystemMessage } from '../common/hook-protocol';
import { glanceAtEnd } from '../common/transcript/glance';
import type { Hooks } from '../hooks';
import { RESET_TOOL } from './relay';
import { COMPACTION_MARK, meter } from './usage';

export const codexHooks: Hooks = {
  agent: 'codex',
  connector: 'codex',
  // An ephemeral session has no rollout.
  recognises: (input, isNamed) =>
    isNamed ||
    /(?:^|[\\/])rollout-[^\\/]*$/.test(stringAt(input, 'transcript_path') ?? '') ||
    (at(input, 'transcript_path') === null && at(input, 'turn_id') !== undefined),
  mayOwnTranscript: () => true,
  parse: (input) =>
    parseCommonInput(input, stringAt(input, 'tool_name') === RESET_TOOL ? { PreToolUse: 'reset' } : undefined),
  // A hook cannot give instructions for the summary of a compaction.
  answers: { start: addContext, prompt: addContext, tool: addContext, reset: denyTool, stop: blockStop },
  tellUser: withSystemMessage,
  glance: glanceAtEnd(meter, COMPACTION_MARK),
};

function denyTool(permissionDecisionReason: string, hookEventName: string): string {
  return JSON.stringify({
    hookSpecificOutput: { hookEventName, permissionDecision: 'deny', permissionDecisionReason },
  });
}
