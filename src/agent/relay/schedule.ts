// Decides, at the end of an agent's handoff, whether a relay follows it.
import { msg, plural, type Text } from '../../base/message';
import { readDialogue } from '../../context/dialogue';
import type { Session } from '../../context/session';
import type { Project } from '../../git/project';
import type { JournalEvent, RelayRecord } from '../../journal/events';
import { appendEvent, readJournal, type Journal } from '../../journal/journal';
import type { Note } from '../../notes/progress/edit';
import { withoutStateFiles } from '../../notes/state-files';
import { relayInto, type Relay } from '../../sessions/relays';
import { readStatus, type Status } from '../../status/status';
import { activeRoute } from './route';

const MOST_IDLE_RELAYS = 2;

/** What the agent said in its handoff. */
export interface RelayRequest {
  note: Pick<Note, 'doing' | 'next'>;
  isRefused?: boolean | undefined;
}

/** Undefined if the relay is off, or if it was not the threshold that asked for the session's newest handoff. */
export async function scheduleRelay(
  project: Project,
  session: Session,
  request: RelayRequest,
): Promise<Relay | undefined> {
  if (!(await activeRoute(project, session.agent))) return undefined;
  const journal = await readJournal(project);
  const handoff = journal.latest('handoff', session.id);
  const notice = handoff && thresholdNotice(session, handoff, journal);
  if (!notice) return undefined;

  const status = await readStatus(project);
  const record = await nextInLine(session, handoff, status);
  const why = notice.data.obstacle ?? reasonToStay(request, status, notice.time) ?? limitReached(record, project);
  return appendEvent(project, 'relay', why ? { ...record, state: 'declined', why } : record, handoff.id);
}

/** The newest notice in the context that has handed off, unless the user has asked for the handoff since, or a relay has used it up. */
function thresholdNotice(
  { id }: Session,
  handoff: JournalEvent<'handoff'>,
  journal: Journal,
): JournalEvent<'notice'> | undefined {
  const notice = journal.all('notice').find(({ key }) => key?.startsWith(`${id} ${handoff.data.epoch ?? ''} `));
  const settled = journal.all('relay').find(({ data }) => data.from === id && data.state !== 'due');
  const others = [journal.latest('request', id), settled];
  return notice?.data.mayRelay && others.every((event) => !event || event.time <= notice.time) ? notice : undefined;
}

async function nextInLine(session: Session, handoff: JournalEvent<'handoff'>, status: Status): Promise<RelayRecord> {
  const { agent, id, transcript } = session;
  const arrival = relayInto(id, status.journal);
  const { messages } = await readDialogue(agent, transcript);
  const before = arrival?.data;
  const unheard = arrival && messages.every(({ time }) => time < Date.parse(arrival.time)) ? before : undefined;
  const hasChangedCode =
    status.code === null ? withoutStateFiles(status, handoff.data.files).length > 0 : status.code !== before?.code;
  return {
    state: 'due',
    agent,
    from: id,
    number: (before?.number ?? 1) + 1,
    unattended: (unheard?.unattended ?? 0) + 1,
    idle: unheard && !hasChangedCode ? unheard.idle + 1 : 0,
    code: status.code,
    transcripts: [...new Set([...(before?.transcripts ?? []), ...(messages.length > 0 ? [transcript] : [])])],
  };
}

function reasonToStay({ note, isRefused }: RelayRequest, { work }: Status, since: string): Text | undefined {
  if (isRefused) return msg`The agent has finished, or needs you.`;
  // The open steps that the notes had before may be no part of the user's request.
  if (!note.doing?.length && !note.next?.length) return msg`The handoff names no next step.`;
  const hasAsked = [...work.questions, ...work.blocks].some(({ opened }) => opened >= since);
  return hasAsked ? msg`The agent has asked you something.` : undefined;
}

function limitReached({ unattended, idle }: RelayRecord, { config }: Project): Text | undefined {
  if (idle >= MOST_IDLE_RELAYS) return msg`The last ${plural(idle, 'relay')} changed no code.`;
  return unattended > config.relayLimit
    ? msg`It has reached the limit of ${plural(config.relayLimit, 'relay')} with no word from you ("relayLimit").`
    : undefined;
}
