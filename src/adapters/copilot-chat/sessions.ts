// Finds a folder's chats: the editor's file of each, or else the transcript that Copilot has written for hooks.
import path from 'node:path';
import { stringAt } from '../../base/json';
import { namesIn, statOf, textOf, transcriptsIn } from '../common/files';
import { firstRecord } from '../common/transcript/json-lines';
import { cappedPercent } from '../reading';
import type { Identity, SessionReader, TranscriptReader } from '../sessions';
import { readChat, sampleOf } from './chat-file';
import { chatTranscript } from './conversation';
import { hookTranscript } from './hook-transcript';
import { chatFileOf, chatsFolder, hookTranscriptsFolder, storageOf } from './storage';
import { windows } from './usage';
import { folderOf, recordsBelow } from './workspaces';

const CHAT_START = /^\{(?:"kind":0,"v":\{|\s*(?:"version":\s*\d+,\s*)?"(?:requester|responder)Username")/;
/** Copilot CLI's events start in the same way, but name no editor. */
const HOOK_TRANSCRIPT_START = /^\{"type":"session\.start".*"vscodeVersion"/;
/** A larger file is taken to have a request, to save reading it. */
const EMPTY_CHAT_BYTES = 64 * 1024;

/** The files that are known to have a request, and the size of each that had none. The editor asks twice a second. */
const examined = new Map<string, 'used' | number>();

export const sessions: SessionReader = {
  list: (_home, root) => [...new Set(recordsBelow(root).flatMap(({ storage }) => filesIn(storage)))],
  identify,
  transcript: {
    hasConversation: true,
    lacksEditTimes: true,
    follow: (file) => readerOf(file).follow(file),
    read: (file, pick, range) => readerOf(file).read(file, pick, range),
    findFirst: (file, bytes, pick) => readerOf(file).findFirst(file, bytes, pick),
  },
  windows,
  percent: cappedPercent,
};

function filesIn(storage: string): string[] {
  const folder = chatsFolder(storage);
  const chats = namesIn(folder)
    .filter((name) => /\.jsonl?$/.test(name))
    .map((name) => path.join(folder, name))
    .filter(hasRequest);
  const unsaved = transcriptsIn(hookTranscriptsFolder(storage)).filter((file) => !savedChatOf(file));
  return [...chats, ...unsaved];
}

function savedChatOf(hookTranscript: string): string | undefined {
  const file = chatFileOf(hookTranscript);
  return file !== undefined && hasRequest(file) ? file : undefined;
}

/** The editor also saves a chat in which nothing has been sent. */
function hasRequest(file: string): boolean {
  const known = examined.get(file);
  if (known === 'used') return true;
  const size = statOf(file)?.size ?? 0;
  const isUsed = size !== known && (size > EMPTY_CHAT_BYTES || textOf(file).includes('"requestId"'));
  examined.set(file, isUsed ? 'used' : size);
  return isUsed;
}

async function identify(file: string, root?: string): Promise<Identity | undefined> {
  const start = sampleOf(file);
  const isFallback = HOOK_TRANSCRIPT_START.test(start);
  if (!isFallback && !CHAT_START.test(start)) return undefined;
  // A copy in another folder does not show where it worked.
  const cwd = folderOf(file, root) ?? path.dirname(file);
  const { name } = path.parse(file);
  if (isFallback) return { id: stringAt(await firstRecord(file), 'data', 'sessionId') ?? name, cwd, isFallback };
  const id = storageOf(file) === undefined ? stringAt((await readChat(file)).chat, 'sessionId') : name;
  return { id: id ?? name, cwd };
}

function readerOf(file: string): TranscriptReader {
  return statOf(file) && HOOK_TRANSCRIPT_START.test(sampleOf(file)) ? hookTranscript(file) : chatTranscript;
}
