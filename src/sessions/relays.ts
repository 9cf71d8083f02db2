// The relays that lead into a session and out of it, and the user's requests that they carry along.
import { readDialogue } from '../context/dialogue';
import { isRequest, REQUEST_BYTES } from '../context/digest';
import { bothEnds } from '../context/excerpt';
import type { SessionFile } from '../context/session';
import type { Project } from '../git/project';
import type { JournalEvent, RelayRecord } from '../journal/events';
import { appendEvent, type Journal } from '../journal/journal';

export type Relay = JournalEvent<'relay'>;

/** The relay of the session's newest handoff, in whatever state. */
export function relayOutOf(session: string, journal: Journal | undefined): Relay | undefined {
  const handoff = journal?.latest('handoff', session);
  return handoff && journal?.latest('relay', handoff.id);
}

/** The relay that began the session's present context. */
export function relayInto(session: string, journal: Journal | undefined): Relay | undefined {
  return journal?.all('relay').find(({ data }) => data.state === 'arrived' && data.to === session);
}

export function advanceRelay(project: Project, { data, key }: Relay, change: Partial<RelayRecord>): Promise<Relay> {
  return appendEvent(project, 'relay', { ...data, ...change }, key);
}

/** The user's requests and corrections along a line of relays, oldest first. They are not masked. */
export async function standingRequests({
  agent,
  transcripts,
}: Pick<RelayRecord, 'agent' | 'transcripts'>): Promise<string[]> {
  const dialogues = await Promise.all(transcripts.map((file) => readDialogue(agent, file)));
  return dialogues
    .flatMap(({ messages }) => messages.map(({ text }) => text).filter(isRequest))
    .filter((text, index, all) => text !== all[index - 1]);
}

/** For the brief: those of them that the session's own transcript lacks, masked. */
export async function inheritedRequests(session: SessionFile, journal: Journal | undefined): Promise<string[]> {
  const transcripts = relayInto(session.id, journal)?.data.transcripts.filter((file) => file !== session.transcript);
  const requests = transcripts ? await standingRequests({ agent: session.agent, transcripts }) : [];
  return requests.map((text) => bothEnds(text, REQUEST_BYTES));
}
