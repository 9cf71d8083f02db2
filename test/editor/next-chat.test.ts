import assert from 'node:assert/strict';
import path from 'node:path';
import type { Editor } from '../../src/adapters/agent';
import { nextChat } from '../../src/adapters/copilot-chat/next-chat';
import { chatRequest, CopilotChat, ended } from '../support/copilot-chat';

describe('the chat that a relay opens', () => {
  it('belongs to the one window whose Copilot runs the old chat', () => {
    const chat = new CopilotChat().startForHooks();
    const isIn = (storage: string) => nextChat.isInWindow(path.join(storage, 'baton'), chat.id);
    assert.deepEqual([isIn(chat.storage), isIn(`${chat.storage}-1`)], [true, false]);
  });

  it('waits while the editor’s file still ends with the turn before the handoff', async () => {
    const now = Date.now();
    const chat = new CopilotChat().save(chatRequest('Add refunds', ended({}, now - 1)));
    assert.equal(await nextChat.turnAt(chat.file, now), 'running');
    assert.equal(await nextChat.turnAt(chat.prompt('Go on').file, now), 'running');
    assert.equal(await nextChat.turnAt(chat.set(ended({}, now + 1)).file, now), 'ended');
  });

  it('is not opened if the old chat’s mode is unknown', async () => {
    const chat = new CopilotChat().save(chatRequest('Add refunds', ended()));
    const fail = () => assert.fail('The editor was used');
    const editor: Editor = { hasExtension: fail, hasCommand: fail, runCommand: fail, openLink: fail };
    await assert.rejects(nextChat.prepare(editor, chat.file), /has not stored the mode/);
  });
});
