// A relay's part in the hooks: noting what happens while one is due, starting it, and receiving it.
import { english, msg, type Text } from '../../base/message';
import type { Project } from '../../git/project';
import { appendEvent, readJournal, type Journal } from '../../journal/journal';
import { advanceRelay, relayOutOf, type Relay } from '../../sessions/relays';
import { describeDeclined, describeRequests, instructionAfterDeclined, relayPrompt } from '../relay/prompt';
import { activeRoute, routeOf } from '../relay/route';
import { declineRelay, INTERRUPTED, sinceHandoff, startRelay, yieldToNews } from '../relay/start';
import type { HookCall } from './call';

/** A session that begins later than this after a relay has started is one that the user opened. */
const ARRIVAL_MS = 60_000;
const NOT_DUE = 'Baton: keep this context. A fresh one follows only a handoff that Baton has asked for and completed.';

/** Records that this call is the first of a relay's fresh context, if it is. */
export async function receiveRelay(project: Project, journal: Journal, call: HookCall): Promise<Relay | undefined> {
  const relay = call.subagent === undefined ? relayArrivingAt(call, journal) : undefined;
  return relay && advanceRelay(project, relay, { state: 'arrived', to: call.session });
}

function relayArrivingAt(call: HookCall, journal: Journal): Relay | undefined {
  const isStarted = (relay: Relay | undefined): relay is Relay =>
    relay?.data.state === 'started' && Date.now() - Date.parse(relay.time) < ARRIVAL_MS;
  const own = relayOutOf(call.session, journal);
  switch (routeOf(call.caller?.agent)?.trigger.by) {
    case 'mod':
      return [relayOutOf(call.relayedFrom ?? '', journal)].find((relay) => call.isFresh && isStarted(relay));
    case 'editor':
      return journal
        .all('relay')
        .find((relay) => call.isFresh && isStarted(relay) && relay.data.agent === call.caller?.agent);
    case 'hook':
      return call.moment === 'prompt' && isStarted(own) ? own : undefined;
    case 'tool':
      return call.isCompacted && isStarted(own) ? own : undefined;
    case undefined:
      return undefined;
  }
}

/** What follows the brief in a relayed context: the prompt if the route cannot send one, or what the agent has lost of it. */
export async function afterBrief({ data }: Relay, isLost: boolean): Promise<string | undefined> {
  if (isLost) return describeRequests(data);
  return routeOf(data.agent)?.trigger.by === 'tool' ? relayPrompt(data) : undefined;
}

/** Declines a relay that is due if the session has moved on since the handoff. Returns whether it did. */
export async function holdRelay(project: Project, journal: Journal, call: HookCall): Promise<boolean> {
  const relay = call.subagent === undefined ? relayOutOf(call.session, journal) : undefined;
  if (relay?.data.state !== 'due') return false;
  return (
    (await yieldToNews(project, relay, await sinceHandoff(relay, journal), call.moment === 'prompt')) !== undefined
  );
}

/** Why the model may not clear its context now. Undefined if it may. */
export async function refuseReset(
  project: Project,
  { caller, session, subagent }: HookCall,
): Promise<string | undefined> {
  if (subagent !== undefined || !(await activeRoute(project, caller?.agent))) return undefined;
  const relay = await startRelay(project, session);
  if (!relay) return NOT_DUE;
  if (relay.data.state === 'started') return undefined;
  return `Baton: ${english(describeDeclined(relay.data))} ${instructionAfterDeclined(relay.data)}`;
}

/** At the end of a turn that nothing else prolongs. Returns the hook's whole answer if that starts the relay. */
export async function relayAtStop(project: Project, { session }: HookCall): Promise<string | undefined> {
  const relay = relayOutOf(session, await readJournal(project));
  const trigger = relay?.data.state === 'due' ? routeOf(relay.data.agent)?.trigger : undefined;
  if (!relay || !trigger || trigger.by === 'mod') return undefined;
  if (trigger.by === 'hook') {
    const started = await startRelay(project, session);
    return started?.data.state === 'started' ? trigger.answer(await relayPrompt(started.data)) : undefined;
  }
  await (trigger.by === 'editor'
    ? advanceRelay(project, relay, { hasTurnEnded: true })
    : declineRelay(project, relay, msg`The agent ended its turn instead of clearing its context.`));
  return undefined;
}

/** The user has quit or cleared a session before its relay started. */
export async function dropRelay(project: Project, session: string): Promise<void> {
  const relay = relayOutOf(session, await readJournal(project));
  if (relay?.data.state === 'due') await declineRelay(project, relay, INTERRUPTED);
}

/** Why the session's handoff was not relayed. It is returned once. */
export async function takeDeclined(project: Project, session: string): Promise<Text | undefined> {
  const journal = await readJournal(project);
  const relay = relayOutOf(session, journal);
  if (relay?.data.state !== 'declined' || journal.latest('reminder', relay.id)) return undefined;
  await appendEvent(project, 'reminder', {}, relay.id);
  return describeDeclined(relay.data);
}
