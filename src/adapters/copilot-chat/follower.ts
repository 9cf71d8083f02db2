// Follows the usage of a chat. A log can be read only from its start, and grows to many megabytes. So the little that
// the meter needs of it is kept, in memory and for the next process, and only what has been appended is read.
import type { Stats } from 'node:fs';
import path from 'node:path';
import { BUILD, writeCacheFile } from '../../base/cache-file';
import { checksum } from '../../base/checksum';
import { at, stringAt } from '../../base/json';
import { sessionCacheFolder } from '../../base/paths';
import { jsonOf } from '../common/files';
import { FROM_BATON } from '../events';
import { emptyReading, type Reading } from '../reading';
import type { UsageFollower } from '../sessions';
import { readChat, unreadChat, type ChatState } from './chat-file';
import { endTimeOf, isUndone, promptOf, requestsOf, summariesOf } from './request';
import { meterRequest } from './usage';
import { folderOf } from './workspaces';

/** Reading less than this takes about as long as writing the cache. */
const WORTH_CACHING_BYTES = 256 * 1024;
const KEPT_TEXT = 300;

interface Cache {
  build: string;
  root: string;
  file: string;
  stamp: string;
  size: number;
  state: ChatState;
}

export class ChatFollower implements UsageFollower {
  private reading = emptyReading();
  private state: ChatState | undefined;
  private cachedSize = 0;
  private readonly cacheFile: string;

  constructor(private readonly file: string) {
    this.cacheFile = path.join(sessionCacheFolder(), `chat-${checksum(file)}.json`);
  }

  async update({ size, mtimeMs }: Stats): Promise<Reading> {
    const { file } = this;
    const stamp = `${size}:${mtimeMs}`;
    const cache = this.state ? undefined : this.readCache();
    const state = (this.state ??= cache?.state ?? unreadChat());
    if (cache?.stamp !== stamp) state.chat = outlineOf((await readChat(file, state)).chat);

    this.cachedSize = cache?.size ?? this.cachedSize;
    const root = Math.abs(size - this.cachedSize) > WORTH_CACHING_BYTES && folderOf(file);
    if (root) {
      this.cachedSize = size;
      const fresh: Cache = { build: BUILD, root, file, stamp, size, state };
      await writeCacheFile(this.cacheFile, JSON.stringify(fresh));
    }
    return (this.reading = readingOf(state));
  }

  lastCompaction(): Promise<string | null> {
    return Promise.resolve(this.reading.compaction);
  }

  private readCache(): Cache | undefined {
    const cache = jsonOf(this.cacheFile);
    return stringAt(cache, 'build') === BUILD && stringAt(cache, 'file') === this.file ? (cache as Cache) : undefined;
  }
}

function readingOf({ chat, limits }: ChatState): Reading {
  const reading = emptyReading();
  const requests = requestsOf(chat);
  for (const request of requests) if (!isUndone(request)) meterRequest(reading, request, limits);
  const firstPrompt = requests.map(promptOf).find((prompt) => prompt !== undefined && !FROM_BATON.test(prompt));
  reading.title = stringAt(chat, 'customTitle') ?? firstPrompt ?? null;
  // Opening a chat or typing in it also writes the file, so its time counts only during a turn.
  if (!reading.busy) reading.activeAt = requests.length > 0 ? endTimeOf(requests.at(-1)) : 0;
  return reading;
}

/** The chat without its conversation. It has the same shape, so that later operations apply to it. */
function outlineOf(chat: unknown): unknown {
  return { ...only(chat, 'customTitle'), inputState: {}, requests: requestsOf(chat).map(outlineOfRequest) };
}

function outlineOfRequest(request: unknown): unknown {
  const result = at(request, 'result');
  const summaries = summariesOf(request).map((summary) => ({ ...only(summary, 'usage'), text: '…' }));
  return {
    ...only(request, 'requestId', 'timestamp', 'modelId', 'modelState', 'promptTokens', 'slashCommand'),
    ...only(request, 'confirmation', 'isSystemInitiated', 'isCanceled', 'shouldBeRemovedOnSend'),
    message: { text: stringAt(request, 'message', 'text')?.slice(0, KEPT_TEXT) },
    result: result && {
      ...only(result, 'timings'),
      metadata: { ...only(at(result, 'metadata'), 'promptTokens', 'outputTokens'), summaries },
    },
  };
}

function only(value: unknown, ...keys: string[]): Record<string, unknown> {
  return Object.fromEntries(keys.map((key) => [key, at(value, key)]));
}
