// Copilot CLI's hook calls. It runs the hooks in Claude Code's settings too, and Copilot Chat runs its own, so the file
// that has a hook does not show who calls it.
import { existsSync } from 'node:fs';
import { stringAt } from '../../base/json';
import { blockStop, parseCommonInput } from '../common/hook-protocol';
import { glanceAtEnd } from '../common/transcript/glance';
import { resolveHome } from '../home';
import type { Hooks } from '../hooks';
import { HOME, sessionFolder, transcriptIn } from './store';
import { COMPACTION_MARK, meter } from './usage';

export const copilotCliHooks: Hooks = {
  agent: 'copilot-cli',
  connector: 'copilot',
  recognises(input) {
    const session = sessionOf(input);
    if (!session || stringAt(input, 'timestamp') === undefined) return false;
    // Not COPILOT_CLI, which an agent that is started from its shell inherits. Only its hooks get this variable.
    return (
      Boolean(process.env.COPILOT_PROJECT_DIR) ||
      stringAt(input, 'initial_prompt') !== undefined ||
      existsSync(folderOf(session))
    );
  },
  parse(input, isNamed) {
    const [call, session] = [parseCommonInput(input), sessionOf(input)];
    if (!call || !session) return undefined;
    // Only a few events name the transcript.
    return { ...call, session, transcript: call.transcript ?? transcriptIn(folderOf(session)), isBorrowed: !isNamed };
  },
  lacksStartAfterCompaction: true,
  // It ignores the output of a hook before a compaction.
  answers: { start: addContext, prompt: addContext, tool: addContext, stop: blockStop },
  glance: glanceAtEnd(meter, COMPACTION_MARK),
};

/** A subagent gives its own id as the session's. */
function sessionOf(input: unknown): string | undefined {
  return stringAt(input, 'parent_agent_id') || stringAt(input, 'session_id');
}

function folderOf(session: string): string {
  return sessionFolder(resolveHome(HOME), session);
}

/** It drops a context that is under `hookSpecificOutput`. */
function addContext(text: string): string {
  return JSON.stringify({ additionalContext: text });
}
