import { setTimeout as sleep } from 'node:timers/promises';
import { ifExists } from '../../base/errors';
import { readRange } from '../../base/read-range';
import { withFile } from '../../context/records';
import type { Session } from '../../context/session';
import { SessionFinder } from '../../context/session-finder';
import { chooseSession, withCaller, type Sessions } from '../../handoff/choose-session';
import { readJournal } from '../../journal/journal';
import type { Caller } from './tool';

const TAIL_BYTES = 256 * 1024;
/** Claude Code writes a reply to its transcript a moment after it has begun to run the reply's tools. */
const LAG = { tries: 10, pauseMs: 100 };

/** The folder's sessions, and the calling one. `named` is the start of an id that the agent gave. */
export async function sessionsOf({ project, session: own, callId }: Caller, named?: string): Promise<Sessions> {
  const finder = new SessionFinder(project.root);
  let sessions: readonly Session[] = await finder.sessions(project.config);
  let caller: Session | undefined;
  for (let tries = 0; callId !== undefined && !caller && tries < LAG.tries; tries++) {
    if (tries > 0) await sleep(LAG.pauseMs);
    caller = await sessionWith(callId, sessions);
    sessions = await finder.sessions(project.config);
  }
  const id = caller?.id ?? own;
  sessions = await withCaller(project, sessions, [named ?? id ?? []].flat());
  if (named === undefined && id !== undefined) {
    return { session: sessions.find((session) => session.id === id), sessions };
  }
  const lastHandoff = (await readJournal(project)).latest('handoff');
  return { session: chooseSession(sessions, named, lastHandoff), sessions };
}

async function sessionWith(callId: string, sessions: readonly Session[]): Promise<Session | undefined> {
  for (const session of sessions.filter(({ live }) => live)) {
    const tail = await ifExists(
      withFile(session.transcript, async (handle) => {
        const { size } = await handle.stat();
        return readRange(handle, Math.max(0, size - TAIL_BYTES), size);
      }),
    );
    if (tail?.includes(callId)) return session;
  }
  return undefined;
}
