// Starts a relay that is due, unless something has happened since the handoff.
import path from 'node:path';
import { withLock } from '../../base/lock';
import { msg, type Text } from '../../base/message';
import { readDialogue, type Utterance } from '../../context/dialogue';
import type { Project } from '../../git/project';
import type { RelayRecord } from '../../journal/events';
import { readJournal, type Journal } from '../../journal/journal';
import { advanceRelay, relayOutOf, type Relay } from '../../sessions/relays';
import { activeRoute } from './route';

/** A line that ends in a question mark, apart from closing marks. No agent reports a question that it asks in prose. */
const QUESTION = /[?？][\s*_`"'”’」』)）]*$/m;

export const OVERTAKEN: Partial<RelayRecord> = {
  state: 'declined',
  why: msg`You wrote to the agent after its handoff.`,
  isOvertaken: true,
};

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
  const { hasSpoken, hasQueued, reply } = await sinceHandoff(relay, journal);
  if (hasSpoken) return advanceRelay(project, relay, OVERTAKEN);
  // The message gets its own turn first, and then overtakes the relay.
  if (hasQueued) return undefined;
  return QUESTION.test(reply) ? declineRelay(project, relay, msg`The agent has asked you something.`) : relay;
}

/** The user has interrupted the turn or the relay. */
export async function cancelRelay(project: Project, session: string): Promise<Relay | undefined> {
  const relay = relayOutOf(session, await readJournal(project));
  const isPending = relay?.data.state === 'due' || relay?.data.state === 'started';
  return isPending ? declineRelay(project, relay, msg`The session was interrupted.`) : undefined;
}

export function declineRelay(project: Project, relay: Relay, why: Text): Promise<Relay> {
  return advanceRelay(project, relay, { state: 'declined', why });
}

export async function sinceHandoff(
  { data: { agent, from } }: Relay,
  journal: Journal,
): Promise<{ hasSpoken: boolean; hasQueued: boolean; reply: string }> {
  const handoff = journal.latest('handoff', from);
  const covered = handoff?.data.transcript;
  if (!covered) return { hasSpoken: false, hasQueued: false, reply: '' };
  const { messages, hasQueued, lastReply } = await readDialogue(agent, covered.file);
  const isLater = ({ offset, time }: Utterance): boolean =>
    offset === undefined ? time > Date.parse(handoff.time) : offset > covered.bytes;
  return { hasSpoken: messages.some(isLater), hasQueued, reply: lastReply && isLater(lastReply) ? lastReply.text : '' };
}
