// Reads the transcript that Copilot writes for hooks. In a remote window it is the only trace of a chat on this machine.
import { existsSync } from 'node:fs';
import { arrayAt, at, stringAt } from '../../base/json';
import { msg, type Text } from '../../base/message';
import { patchedFiles } from '../common/patch';
import { appendedTranscript } from '../common/transcript/appended';
import { passage, textEvent, toolCall, type SessionEvent, type TranscriptPassage } from '../events';
import type { Reading } from '../reading';
import type { TranscriptReader } from '../sessions';
import { tasksIn } from './conversation';
import { chatsFolder, storageOf, workspaceFile } from './storage';

const EDIT_TOOL = /^(?:create_file|edit_notebook_file|insert_edit_into_file|(?:multi_)?replace_string_in_file)$/;

export function hookTranscript(file: string): TranscriptReader {
  const unknownBecause = whyUnknown(file);
  return appendedTranscript({
    meter(reading: Reading, record: unknown) {
      reading.unknownBecause = unknownBecause;
      if (at(record, 'type') === 'user.message') reading.busy = true;
      if (at(record, 'type') === 'assistant.message') reading.busy = arrayAt(record, 'data', 'toolRequests').length > 0;
    },
    conversation: { promptOf, eventsOf, passageReader: () => passagesOf },
    // It records no compaction, so this finds none.
    compactionMark: '"session.compaction',
  });
}

function whyUnknown(file: string): Text {
  const storage = storageOf(file);
  const isWindowHere = storage !== undefined && [chatsFolder(storage), workspaceFile(storage)].some(existsSync);
  return isWindowHere
    ? msg`the editor has not saved the chat yet`
    : msg`the editor keeps the token count on the machine that shows its window`;
}

function contentOf(record: unknown, type: string): string | undefined {
  return (at(record, 'type') === type && stringAt(record, 'data', 'content')?.trim()) || undefined;
}

function promptOf(record: unknown): string | undefined {
  return contentOf(record, 'user.message');
}

function eventsOf(record: unknown, calls: Map<string, unknown>): SessionEvent[] {
  const [type, data] = [at(record, 'type'), at(record, 'data')];
  const id = stringAt(data, 'toolCallId') ?? '';
  if (type === 'tool.execution_start') calls.set(id, data);
  if (type !== 'tool.execution_complete') {
    return [...textEvent('prompt', promptOf(record)), ...textEvent('reply', contentOf(record, 'assistant.message'))];
  }
  const call = calls.get(id);
  calls.delete(id);
  return at(data, 'success') === true ? eventsOfCall(stringAt(call, 'toolName') ?? '', at(call, 'arguments')) : [];
}

/** A command gives no event, because neither its exit code nor its output is recorded. */
function eventsOfCall(tool: string, input: unknown): SessionEvent[] {
  if (tool === 'manage_todo_list' && at(input, 'todoList')) return [tasksIn(input)];
  const edits = EDIT_TOOL.test(tool) ? [input, ...arrayAt(input, 'replacements')] : [];
  const patched = tool === 'apply_patch' ? patchedFiles(stringAt(input, 'input')) : undefined;
  const files = patched ?? edits.flatMap((edit) => stringAt(edit, 'filePath') ?? []);
  return files.map((file) => ({ kind: 'edit', file }));
}

function passagesOf(record: unknown): TranscriptPassage[] {
  if (at(record, 'type') === 'tool.execution_start') {
    return toolCall(stringAt(record, 'data', 'toolName'), at(record, 'data', 'arguments'));
  }
  return [...passage('user', promptOf(record)), ...passage('agent', contentOf(record, 'assistant.message'))];
}
