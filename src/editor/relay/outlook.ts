// Whether a session will go on in a fresh context by itself, so that the user need not be asked.
import { isHooked, type Connection } from '../../agent/connect/connections';
import { relayObstacle } from '../../agent/connect/plan';
import { routeOf } from '../../agent/relay/route';
import { msg, type Text } from '../../base/message';
import type { Level, Session } from '../../context/session';
import type { JournalEvent } from '../../journal/events';
import type { Journal } from '../../journal/journal';
import { relayInto, type Relay } from '../../sessions/relays';

/** A relay is recorded a moment after its handoff. */
const SCHEDULING_MS = 20_000;
/** A relay that has not moved for this long, in an idle session, will not. An editor may save a chat a minute late. */
const STALLED_MS = 2 * 60_000;

export type RelayOutlook =
  /** It is `ahead` until the hooks have had the session hand off. */
  | { state: 'ahead' | 'under-way' | 'arrived'; why?: undefined }
  /** The user has to start the fresh session. */
  | { state: 'stopped'; why: Text };

export interface RelayFacts {
  session: Session;
  /** All sessions of its folder. */
  sessions: readonly Session[];
  /** Identifies the session's present context. */
  epoch: string;
  /** Set if the session has handed off, and has done no work since. */
  handoff: JournalEvent<'handoff'> | undefined;
  connections: readonly Connection[];
  journal: Journal | undefined;
}

/** Undefined if no relay has a part in this session's handoff. */
export function relayOutlook(facts: RelayFacts, now = Date.now()): RelayOutlook | undefined {
  const { session, epoch, handoff, connections, journal } = facts;
  const relay = handoff && journal?.latest('relay', handoff.id);
  if (relay && !relay.data.isOvertaken) return outlookOf(relay, facts, now);

  const relaying = connections.filter(({ relays }) => relays);
  if (!journal || !routeOf(session.agent) || !isHooked(session.id, relaying, journal)) return undefined;
  // An agent that clears its context in place may keep its epoch.
  const since = relayInto(session.id, journal)?.time ?? '';
  const notice = journal
    .all('notice')
    .find(({ key, time }) => key?.startsWith(`${session.id} ${epoch} `) && time > since);
  if (notice && (!notice.data.mayRelay || (journal.latest('request', session.id)?.time ?? '') > notice.time)) {
    return undefined;
  }
  if (handoff && !relay) {
    const isScheduling = notice && !handoff.data.reviewed && now - Date.parse(handoff.time) < SCHEDULING_MS;
    return isScheduling ? { state: 'under-way' } : undefined;
  }
  return notice?.data.obstacle ? { state: 'stopped', why: notice.data.obstacle } : { state: 'ahead' };
}

function outlookOf({ data, time }: Relay, { session, sessions }: RelayFacts, now: number): RelayOutlook {
  const { busy, lastActive } = session;
  if (data.state === 'arrived') {
    // The fresh session's hook runs before the agent writes its transcript.
    const isAwaited = !sessions.some(({ id }) => id === data.to) && now - Date.parse(time) < SCHEDULING_MS;
    return { state: isAwaited ? 'under-way' : 'arrived' };
  }
  if (data.state === 'declined') return { state: 'stopped', why: data.why ?? '' };
  const isStalled = !busy && now - Math.max(Date.parse(time), Date.parse(lastActive)) > STALLED_MS;
  return isStalled ? { state: 'stopped', why: msg`The fresh context did not begin.` } : { state: 'under-way' };
}

/** Whether the session has rested since its relay last moved. Some agents count a turn's tokens only after it. */
export function isAtRelay(
  { lastActive }: Session,
  handoff: JournalEvent<'handoff'> | undefined,
  journal: Journal | undefined,
): boolean {
  const relay = handoff && journal?.latest('relay', handoff.id);
  return relay !== undefined && !relay.data.isOvertaken && Date.parse(lastActive) < Date.parse(relay.time) + STALLED_MS;
}

/** Whether the session goes on by itself. One that reaches the urgent threshold has not followed its notice. */
export function needsNoPrompt(session: { relay: RelayOutlook | undefined; handoff: unknown; level: Level }): boolean {
  const { relay, handoff, level } = session;
  return relay !== undefined && relay.state !== 'stopped' && (handoff !== undefined || level !== 'urgent');
}

export function canTurnOn({ connector, untouched, isConnected, relays }: Connection): boolean {
  return isConnected && !relays && relayObstacle(connector, untouched) === undefined;
}
