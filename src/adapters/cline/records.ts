// Loads a session's messages. A compaction leaves them as they are, and is stored in `<id>.compaction.json`.
import path from 'node:path';
import { arrayAt, at, numberAt, stringAt } from '../../base/json';
import { jsonOf } from '../common/files';
import { fileIn, manifestHead, MESSAGES } from './store';

const CHARACTERS_PER_TOKEN = 4;
/** Cline cuts a tool's result to about this length before it sends it. */
const SENT_CHARACTERS = 8000;

/** The messages, with a record for the last compaction in its place. `file` is the transcript or the manifest. */
export function loadRecords(file: string): Promise<unknown[] | undefined> {
  const folder = path.dirname(file);
  const id = file.endsWith(MESSAGES) ? undefined : stringAt(manifestHead(file), 'session_id');
  const transcript = jsonOf(id === undefined ? file : fileIn(folder, MESSAGES, id));
  const session = stringAt(transcript, 'sessionId');
  if (session === undefined) return Promise.resolve(undefined);
  const compaction = jsonOf(fileIn(folder, '.compaction.json', session));
  return Promise.resolve(withCompaction(arrayAt(transcript, 'messages'), compaction));
}

function withCompaction(messages: unknown[], compaction: unknown): unknown[] {
  const sent = messages.filter((message) => at(message, 'metadata', 'displayOnly') !== true);
  const count = numberAt(compaction, 'source_message_count') ?? 0;
  const [last, next] = [sent[count - 1], sent[count]];
  if (last === undefined) return messages;
  const unanswered = sent.slice(sent.slice(0, count).findLastIndex(isReply) + 1, count);
  const characters = unanswered
    .flatMap((message) => at(message, 'content') ?? [])
    .map((block) => Math.min(SENT_CHARACTERS, JSON.stringify(block).length));
  return messages.toSpliced(messages.indexOf(last) + 1, 0, {
    compaction: stringAt(compaction, 'updated_at'),
    // The file gives no cause, but a manual compaction comes between turns, so a prompt follows it.
    isAutomatic: isReply(next),
    unansweredTokens: Math.round(characters.reduce((sum, length) => sum + length, 0) / CHARACTERS_PER_TOKEN),
    summary: arrayAt(compaction, 'messages')
      .map((message) => stringAt(message, 'metadata', 'summary'))
      .find(Boolean),
  });
}

export function isReply(message: unknown): boolean {
  return stringAt(message, 'role') === 'assistant';
}

export function blocksOf(message: unknown, type: string): unknown[] {
  return arrayAt(message, 'content').filter((block) => stringAt(block, 'type') === type);
}
