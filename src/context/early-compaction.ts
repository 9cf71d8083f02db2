// Learns the window from a session that compacted earlier than its agent's settings explain. The cause may be a flag, or
// a variable that Baton cannot see. It is remembered, so that the next session there is warned before its first compaction.
import path from 'node:path';
import { jsonOf, statOf } from '../adapters/common/files';
import type { WindowSize } from '../adapters/sessions';
import { writeCacheFile } from '../base/cache-file';
import { checksum } from '../base/checksum';
import { DAY_MS } from '../base/duration';
import { ifExists } from '../base/errors';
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
/** Reaches past any compaction that the meter finds. */
const REREAD_BYTES = 4 * 1024 * 1024;

interface Lesson {
  session: string;
  time: number;
  /** Where the session compacted. Null if it did not compact early, which ends the lessons before it. */
  tokens: number | null;
}

/** Undefined if there is no reason to doubt the expected window. `home` is the agent's. */
export async function observedWindow(
  transcript: Transcript,
  expected: WindowSize | undefined,
  home: string,
): Promise<WindowSize | undefined> {
  const { agent, identity, reading, activeAt } = transcript;
  const { id: session, cwd: root } = identity;
  // Another model or setting makes the lesson void.
  const key = checksum(JSON.stringify([agent.id, root, reading.model, expected?.size]));
  const file = path.join(sessionCacheFolder(), `compaction-${key}.json`);
  const stored = readLesson(file, root);
  const remember = async (lesson: Lesson): Promise<void> => {
    const isNews = lesson.time > (stored?.time ?? 0) && (lesson.tokens ?? stored?.tokens ?? null) !== null;
    if (isNews) await writeCacheFile(file, JSON.stringify({ root, ...lesson }));
  };

  const point = expected?.compactsAt ?? expected?.size ?? Infinity;
  const own = await ownLesson(transcript, stored, EARLY * point, home);
  const lesson = own ?? (stored && appliesTo(transcript, stored) ? stored : undefined);
  const window = lesson && windowFrom(lesson, session);
  if (window && !holds(window, reading)) {
    await remember({ session, time: activeAt, tokens: null });
    return undefined;
  }
  if (own) await remember(own);
  return window;
}

/** What the session's last automatic compaction shows, unless `stored` has that or something newer from the session. */
async function ownLesson(
  transcript: Transcript,
  stored: Lesson | undefined,
  earlyBelow: number,
  home: string,
): Promise<Lesson | undefined> {
  const { agent, identity, reading } = transcript;
  if (!reading.autoCompaction) return undefined;
  const { tokens, time } = reading.autoCompaction;
  const session = identity.id;
  if (stored?.session === session && stored.time >= time) return undefined;
  if (tokens >= earlyBelow) return { session, time, tokens: null };
  // The settings of that time may have explained it.
  const settings = agent.sessions.windowFiles?.(home, identity.cwd) ?? [];
  if (settings.some((file) => (statOf(file)?.mtimeMs ?? 0) > time)) return undefined;
  return (await isOfCurrentModel(transcript)) ? { session, time, tokens } : undefined;
}

/** The meter finds a compaction that is far back without the records around it, which name the model. */
async function isOfCurrentModel({ agent, file, reading }: Transcript): Promise<boolean> {
  let seen = reading.autoCompaction;
  if (seen?.model === null && reading.model !== null) {
    const steps = agent.sessions.transcript.read(file, (step) => [step.reading.autoCompaction], {
      bytes: REREAD_BYTES,
      isOwnOnly: true,
    });
    seen = (await ifExists(steps))?.shown.at(-1) ?? null;
    // So that the file is read only once.
    reading.autoCompaction = seen?.model === null ? null : seen;
  }
  return seen?.model === reading.model;
}

function appliesTo({ identity, activeAt }: Transcript, { session, time }: Lesson): boolean {
  return session === identity.id || (activeAt >= time && activeAt - time <= REMEMBERED_MS);
}

function windowFrom({ session, time, tokens }: Lesson, current: string): WindowSize | undefined {
  if (tokens === null) return undefined;
  const detail =
    session === current
      ? msg`where this session compacted, earlier than Baton expected`
      : msg`where a session here compacted on ${localDay(new Date(time))}, earlier than Baton expected`;
  return { size: tokens, source: 'observed', isSoft: true, detail };
}

function readLesson(file: string, root: string): Lesson | undefined {
  const stored = jsonOf(file);
  const [session, time] = [stringAt(stored, 'session'), numberAt(stored, 'time')];
  const tokens = numberAt(stored, 'tokens') ?? null;
  return stringAt(stored, 'root') === root && session && time ? { session, time, tokens } : undefined;
}
