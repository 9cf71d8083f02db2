// Copilot Chat's hook calls. With `chat.useClaudeHooks`, it runs the hooks in Claude Code's settings too.
import { stringAt } from '../../base/json';
import { statOf } from '../common/files';
import { addContext, parseCommonInput } from '../common/hook-protocol';
import { findLast } from '../common/transcript/json-lines';
import type { Glance, Hooks } from '../hooks';
import { emptyReading } from '../reading';
import { readChat, requestIn } from './chat-file';
import { modelOf, requestsOf, tokensOf } from './request';
import { chatFileOf, storageOf } from './storage';
import { folderOf } from './workspaces';

/** Many chats have no count at all. */
const TAIL_BYTES = 2 * 1024 * 1024;

/** The count may be from an earlier turn. That only costs a call of the slow path, which reads the whole chat. */
const glance: Glance = {
  async latest(file) {
    const requests = file.endsWith('.json') ? requestsOf((await readChat(file)).chat) : undefined;
    const from = Math.max(0, (statOf(file)?.size ?? 0) - TAIL_BYTES);
    const last = async <T>(mark: string, pick: (request: unknown) => T | undefined): Promise<T | null> =>
      (requests
        ? requests.map(pick).findLast((found) => found !== undefined)
        : await findLast(file, mark, (operation) => pick(requestIn(operation)), { from })) ?? null;
    return { ...emptyReading(), model: await last('modelId"', modelOf), tokens: await last('promptTokens"', tokensOf) };
  },
  mayHaveCompacted: (file, size) => Promise.resolve(statOf(file)?.size !== size),
};

export const copilotChatHooks: Hooks = {
  agent: 'copilot-chat',
  connector: 'copilot',
  // Copilot CLI runs the same hooks, so their name proves nothing.
  recognises: (input) => storageOf(stringAt(input, 'transcript_path') ?? '') !== undefined,
  parse(input, isNamed) {
    const call = parseCommonInput(input);
    if (call?.transcript === undefined) return undefined;
    return {
      ...call,
      transcript: chatFileOf(call.transcript) ?? call.transcript,
      // A hook that has no folder runs in the user's home.
      cwd: call.cwd ?? folderOf(call.transcript),
      isBorrowed: !isNamed,
    };
  },
  lacksStartAfterCompaction: true,
  // It ignores the output of a hook before a compaction.
  answers: {
    start: addContext,
    prompt: addContext,
    tool: addContext,
    stop: (reason, hookEventName) =>
      JSON.stringify({ hookSpecificOutput: { hookEventName, decision: 'block', reason } }),
  },
  glance,
};
