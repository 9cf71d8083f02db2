// Learns the window from a session that compacted earlier than its agent's settings explain. The cause may be a flag, or
// a variable that Baton cannot see. It is remembered, so that the next session there is warned before its first compaction.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { jsonOf } from '../adapters/common/files';
import type { WindowSize } from '../adapters/sessions';
import { writeCacheFile } from '../base/cache-file';
import { checksum } from '../base/checksum';
import { DAY_MS } from '../base/duration';
import { numberAt, stringAt } from '../base/json';
import { msg } from '../base/message';
import { sessionCacheFolder } from '../base/paths';
import { localDay } from '../base/text';
import type { Transcript } from './transcript';
import { holds } from './window';

/** A compaction below this share of the expected point is early. */
const EARLY = 0.85;
/** A session that hands off in time never shows that the cause is gone, so other sessions' lessons expire. */
const REMEMBERED_MS = 7 * DAY_MS;

interface Lesson {
  root: string;
  session: string;
  tokens: number;
  time: number;
}

/** Undefined if there is no reason to doubt the expected window. */
export async function observedWindow(
  { agent, identity, reading, activeAt }: Transcript,
  expected: WindowSize | undefined,
): Promise<WindowSize | undefined> {
  const { model, autoCompaction: seen } = reading;
  const { id: session, cwd: root } = identity;
  // Another model or setting makes the lesson void.
  const key = checksum(JSON.stringify([agent.id, root, model, expected?.size]));
  const file = path.join(sessionCacheFolder(), `compaction-${key}.json`);
  const stored = readLesson(file, root);
  const point = expected?.compactsAt ?? expected?.size ?? Infinity;
  const own =
    seen && (seen.model ?? model) === model ? { root, session, tokens: seen.tokens, time: activeAt } : undefined;
  const lesson = own ?? stored;
  if (!lesson) return undefined;

  const isOwn = lesson.session === session;
  if (!isOwn && (activeAt < lesson.time || activeAt - lesson.time > REMEMBERED_MS)) return undefined;
  const window: WindowSize = {
    size: lesson.tokens,
    source: 'observed',
    isSoft: true,
    detail: isOwn
      ? msg`where this session compacted, earlier than Baton expected`
      : msg`where a session here compacted on ${localDay(new Date(lesson.time))}, earlier than Baton expected`,
  };
  const isLatest = activeAt >= (stored?.time ?? 0);
  if (lesson.tokens >= EARLY * point || !holds(window, reading)) {
    if (stored && isLatest) await rm(file, { force: true }).catch(() => undefined);
    return undefined;
  }
  const isNews = stored?.session !== lesson.session || stored.tokens !== lesson.tokens;
  if (isNews && isLatest && Date.now() - activeAt < REMEMBERED_MS) await writeCacheFile(file, JSON.stringify(lesson));
  return window;
}

function readLesson(file: string, root: string): Lesson | undefined {
  const stored = jsonOf(file);
  const [session, tokens, time] = [stringAt(stored, 'session'), numberAt(stored, 'tokens'), numberAt(stored, 'time')];
  return stringAt(stored, 'root') === root && session && tokens && time ? { root, session, tokens, time } : undefined;
}
