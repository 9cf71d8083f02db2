// Starts a relay that is due, unless something has happened since the handoff.
import path from 'node:path';
import { withLock } from '../../base/lock';
import { msg, type Text } from '../../base/message';
import { readDialogue, type Utterance } from '../../context/dialogue';
import { asksSomething } from '../../context/questions';
import type { Project } from '../../git/project';
import { readJournal, type Journal } from '../../journal/journal';
import { advanceRelay, relayOutOf, type Relay } from '../../sessions/relays';
import { activeRoute } from './route';

export const INTERRUPTED = msg`The session was interrupted.`;

/** The relay, as `started` or `declined`. Undefined if none is due, or if it has to wait for a later turn. */
export function startRelay(project: Project, session: string): Promise<Relay | undefined> {
  // Two windows, or two copies of a mod, may ask at once.
  return withLock(path.join(project.dataDir, 'relay.lock'), async () => {
    const relay = await reviewRelay(project, session);
    return relay?.data.state === 'due' ? advanceRelay(project, relay, { state: 'started' }) : relay;
  });
}

/** Like `startRelay`, but a relay that may start stays `due`. */
export async function reviewRelay(project: Project, session: string): Promise<Relay | undefined> {
  const journal = await readJournal(project);
  const relay = relayOutOf(session, journal);
  if (relay?.data.state !== 'due') return undefined;
  if (!(await activeRoute(project, relay.data.agent))) return declineRelay(project, relay, msg`It was turned off.`);
  const since = await sinceHandoff(relay, journal);
  const declined = await yieldToNews(project, relay, since);
  if (declined) return declined;
  // The message gets its own turn first, and then overtakes the relay.
  if (since.hasQueued) return undefined;
  return asksSomething(since.reply) ? declineRelay(project, relay, msg`The agent has asked you something.`) : relay;
}

/** The user has interrupted the turn or the relay. */
export async function cancelRelay(project: Project, session: string): Promise<Relay | undefined> {
  const relay = relayOutOf(session, await readJournal(project));
  const isPending = relay?.data.state === 'due' || relay?.data.state === 'started';
  return isPending ? declineRelay(project, relay, INTERRUPTED) : undefined;
}

export function declineRelay(project: Project, relay: Relay, why: Text): Promise<Relay> {
  return advanceRelay(project, relay, { state: 'declined', why });
}

/**
 * Declines a relay that is due if the turn was interrupted, or if the agent has received anything since the handoff.
 * `isPrompted` means that it is receiving something now.
 */
export async function yieldToNews(
  project: Project,
  relay: Relay,
  since: SinceHandoff,
  isPrompted = false,
): Promise<Relay | undefined> {
  if (since.wasInterrupted) return declineRelay(project, relay, INTERRUPTED);
  if (!since.hasSpoken && !isPrompted) return undefined;
  const why = msg`A message reached the agent after its handoff.`;
  return advanceRelay(project, relay, { state: 'declined', why, isOvertaken: true });
}

interface SinceHandoff {
  wasInterrupted: boolean;
  hasSpoken: boolean;
  hasQueued: boolean;
  reply: string;
}

export async function sinceHandoff({ data: { agent, from } }: Relay, journal: Journal): Promise<SinceHandoff> {
  const handoff = journal.latest('handoff', from);
  const covered = handoff?.data.transcript;
  if (!covered) return { wasInterrupted: false, hasSpoken: false, hasQueued: false, reply: '' };
  const { messages, hasQueued, lastReply, lastInterrupt } = await readDialogue(agent, covered.file);
  const handedOffAt = Date.parse(handoff.time);
  // A message that was typed during the handoff's check is older than the handoff, but is not covered by it.
  const isLater = ({ offset, time }: Utterance): boolean =>
    offset === undefined ? time > handedOffAt : offset > covered.bytes;
  return {
    wasInterrupted: (lastInterrupt?.time ?? 0) > handedOffAt,
    hasSpoken: messages.some(isLater),
    hasQueued,
    reply: lastReply && isLater(lastReply) ? lastReply.text : '',
  };
}
