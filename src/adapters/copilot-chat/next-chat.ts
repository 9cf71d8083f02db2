// The new chat that takes over from one that has handed off.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BatonError } from '../../base/errors';
import { at, numberAt, stringAt } from '../../base/json';
import { msg } from '../../base/message';
import type { Editor, PanelRelay } from '../agent';
import { readChat } from './chat-file';
import { endTimeOf, isCancelled, isRunning, requestsOf } from './request';
import { hookTranscriptsFolder } from './storage';

export const OPEN_CHAT = 'workbench.action.chat.open';
export const NEW_CHAT = 'workbench.action.chat.newChat';
/** Unlike `NEW_CHAT`, it does not keep the kind of the chat that is in view, which may be a cloud agent's. */
const NEW_LOCAL_CHAT = 'workbench.action.chat.newLocalChat';
/** The editor does not tell when it has taken an input that gets no response. */
const INPUT_MS = 2000;

export const nextChat: PanelRelay = {
  // Two windows on a workspace share their chats, but each has its own transcripts for hooks.
  isInWindow: (extensionStorage, session) =>
    existsSync(path.join(hookTranscriptsFolder(path.dirname(extensionStorage)), `${session}.jsonl`)),

  async turnAt(transcript, time) {
    const request = requestsOf((await readChat(transcript)).chat).at(-1);
    const end = numberAt(request, 'modelState', 'completedAt') ?? endTimeOf(request) ?? 0;
    // The file can be a minute behind, and then still ends with the turn before.
    if (isRunning(request) || end < time) return 'running';
    return isCancelled(request) ? 'cancelled' : 'ended';
  },

  prepare,
};

/** Left to itself, a new chat takes the mode of the chat in view, and the approvals of the last unused chat. */
async function prepare(editor: Editor, transcript: string): Promise<void> {
  const { chat } = await readChat(transcript);
  const mode = modeOf(chat);
  if (mode === undefined) throw new BatonError('failed', msg`The editor has not stored the mode of the old chat.`);
  const newChat = (await editor.hasCommand(NEW_LOCAL_CHAT)) ? NEW_LOCAL_CHAT : NEW_CHAT;
  await editor.runCommand(OPEN_CHAT);
  // Any input makes the editor forget those approvals, and this one does nothing else. `/disableAutoApprove` would go to
  // the model where a policy has removed that command.
  if (at(chat, 'inputState', 'permissionLevel') !== undefined) {
    await editor.runCommand(newChat, { inputValue: '/rename' });
    await sleep(INPUT_MS);
  }
  await editor.runCommand(newChat);
  // The editor ignores a mode that no longer exists, so the narrowest comes first.
  for (const name of ['ask', mode]) await editor.runCommand(OPEN_CHAT, { mode: name });
}

/** A custom agent is selected by its name, which only a request has. */
function modeOf(chat: unknown): string | undefined {
  const selected = at(chat, 'inputState', 'mode');
  const custom = stringAt(requestsOf(chat).at(-1), 'modeInfo', 'modeInstructions', 'name');
  return (stringAt(selected, 'kind') === 'agent' ? custom : undefined) ?? stringAt(selected, 'id');
}
