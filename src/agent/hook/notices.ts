// What a hook tells a session: when to hand off, and the user's new answers and approvals.
// Each kind of handoff notice is given at most once between compactions or relays.
import { isPastThreshold } from '../../adapters/reading';
import { ifExists } from '../../base/errors';
import { english, msg } from '../../base/message';
import { quoted } from '../../base/text';
import { thresholdsFor, type Session } from '../../context/session';
import { readEpoch, SessionFinder } from '../../context/session-finder';
import type { Project } from '../../git/project';
import { readTreeStatus } from '../../git/status';
import { appendEvent, type Journal } from '../../journal/journal';
import { handoffOf, isIdleSinceHandoff } from '../../sessions/handed-off';
import { relayOutOf } from '../../sessions/relays';
import { hasChangedFiles, readAuthor } from '../../sessions/session-work';
import type { Action } from '../../work/actions/action';
import { directionsOf } from '../../work/latest-run';
import { actionName, closedLine, newsSince, readWork } from '../../work/work';
import { isInRun } from '../agents-shell';
import overtaken from '../prompts/overtaken.md';
import requested from '../prompts/requested.md';
import sentBack from '../prompts/sent-back.md';
import threshold from '../prompts/threshold.md';
import { activeRoute } from '../relay/route';
import type { HookCall } from './call';
import { agentOf } from './caller';
import { finishedTaskUpdates, takeoverUpdates, type SessionUpdate } from './session-updates';

export interface Notice {
  /** The start of the message. Undefined if no notice is due. */
  lead?: string;
  /** There will be no notice before the next compaction. */
  isFinal: boolean;
  /** The user's request is deferred until the agent leaves plan mode. */
  isDeferred?: boolean;
  /** A relay may follow the handoff. */
  offersRelay?: boolean;
}

/** Records the user's request for a handoff. The session's next hook delivers it. */
export async function requestHandoff(project: Project, session: Session): Promise<void> {
  await appendEvent(project, 'request', { delivered: false }, session.id);
}

/** A notice is recorded before it is given. Otherwise a failure to record it would repeat it forever. */
export async function dueNotice(
  project: Project,
  journal: Journal,
  call: HookCall,
  session: Session | undefined,
): Promise<Notice> {
  if (call.moment === 'start' || call.moment === 'compact' || call.isStopHookActive) return { isFinal: false };
  if (await isPlanning(call)) {
    return { isFinal: false, isDeferred: journal.latest('request', call.session)?.data.delivered === false };
  }
  const request = (await takeRequest(project, journal, call)) ? requested : undefined;
  const { handoffAt } = session ? thresholdsFor(session, project.config) : project.config;
  if (!session || !isPastThreshold(session.tokens ?? 0, session.window ?? 0, session.percent ?? 0, handoffAt)) {
    return { lead: request, isFinal: false };
  }

  const route = isInRun() ? undefined : await activeRoute(project, session.agent);
  const due = await dueOccasion(project, journal, call, session, route !== undefined);
  if (!('lead' in due)) return { lead: request, isFinal: due.isFinal };

  const mayRelay = route !== undefined && request === undefined;
  // Such an agent has finished or is waiting for the user, and would be idle without Baton too.
  const stopped = due.lead === sentBack ? msg`The agent had ended its turn before it handed off.` : undefined;
  const obstacle = mayRelay ? ((await route.obstacle(call)) ?? stopped) : undefined;
  const record = { percent: session.percent, mayRelay, obstacle };
  for (const key of due.keys) await appendEvent(project, 'notice', record, key);
  return {
    lead: request ?? due.lead,
    isFinal: due.lead !== overtaken,
    offersRelay: mayRelay && obstacle === undefined,
  };
}

/** For a session past the threshold: the notice that it has not had yet, and the keys under which to record that. */
async function dueOccasion(
  project: Project,
  journal: Journal,
  { moment }: HookCall,
  session: Session,
  relays: boolean,
): Promise<{ lead: string; keys: string[] } | { isFinal: boolean }> {
  const epoch = await readEpoch(session);
  const handoff = await handoffOf(session, journal, () => Promise.resolve(epoch));
  const relay = relayOutOf(session.id, journal);
  // With a relay, each completed handoff begins another round of notices.
  const last = relays ? journal.latest('handoff', session.id) : undefined;
  const round = last && !last.data.refused ? [last.id] : [];
  const unused = (...occasions: string[]): string[] =>
    occasions
      .map((name) => [session.id, epoch, name, ...round].join(' '))
      .filter((key) => !journal.latest('notice', key));

  const again = relays && handoff && relay?.data.isOvertaken ? unused('overtaken') : [];
  if (again.length > 0) return { lead: overtaken, keys: again };
  // A handoff from long before the threshold does not cover the work since. With a relay, later work is handed off again.
  const isCovered = (handoff?.data.percent ?? 0) >= thresholdsFor(session, project.config).handoffAt;
  if (isCovered && !relays) return { isFinal: true };
  if (isIdleSinceHandoff(session, handoff)) return { isFinal: false };

  // The Stop notice includes everything that the threshold notice says.
  const keys = moment === 'stop' ? unused('stop', 'threshold') : unused('threshold');
  if (keys.length === 0) return { isFinal: true };
  if (moment !== 'stop') return { lead: threshold, keys };
  return (await hasWorkToHandOff(project, journal, session)) ? { lead: sentBack, keys } : { isFinal: false };
}

async function isPlanning(call: HookCall): Promise<boolean> {
  const { isPlanning: isReported = false, transcript } = call;
  const asked = transcript === undefined ? undefined : agentOf(call)?.sessions.isPlanning?.(transcript);
  return isReported || (asked !== undefined && (await ifExists(asked)) === true);
}

/** A session that has changed no files is allowed to stop. */
async function hasWorkToHandOff(project: Project, journal: Journal, session: Session): Promise<boolean> {
  const { repo, root, config } = project;
  const worker = await readAuthor(project, session);
  if (!repo) return worker.activity.edited.length > 0;
  const others = (await new SessionFinder(root).sessions(config)).filter(({ id }) => id !== session.id);
  return hasChangedFiles({ project, repo, journal, others }, worker, (await readTreeStatus(repo)).changes);
}

async function takeRequest(project: Project, journal: Journal, { session }: HookCall): Promise<boolean> {
  const request = journal.latest('request', session);
  if (!request || request.data.delivered) return false;
  await appendEvent(project, 'request', { delivered: true }, session);
  return (journal.latest('handoff', session)?.time ?? '') < request.time;
}

const UPDATES_PER_MESSAGE = 4;
/** Agents truncate a hook's output at about 10,000 bytes, and the hook may have other messages too. */
const MESSAGE_BYTES = 6000;
const LIMITS = { count: UPDATES_PER_MESSAGE, width: 600 };

export interface UserUpdate extends SessionUpdate {
  /** The line quotes an agent or a command, not only Baton and the user. */
  quotesOthers: boolean;
}

/** A new session gets these updates in its brief. What does not fit one message is left for the next hook. */
export async function takeUserUpdates(
  project: Project,
  journal: Journal,
  { moment, session, isStopHookActive }: HookCall,
  getsBrief = false,
): Promise<string | undefined> {
  if (moment === 'compact' || isStopHookActive) return undefined;
  const notInBrief = finishedTaskUpdates(journal, session);
  const all = [...notInBrief, ...takeoverUpdates(journal, session), ...(await readUserUpdates(project, journal))];
  const notified = new Set(journal.latest('told', session)?.data.events);
  const pending = all.filter(({ event }) => !notified.has(event));
  const fresh = getsBrief ? pending : oneMessageOf(pending);
  if (fresh.length === 0) return undefined;
  const events = all.filter((update) => notified.has(update.event) || fresh.includes(update)).map(({ event }) => event);
  await appendEvent(project, 'told', { events }, session);
  const shown = fresh.filter((update) => !getsBrief || notInBrief.includes(update));
  return shown.length === 0 ? undefined : ['Baton:', ...shown.map(({ line }) => `- ${line}`)].join('\n');
}

function oneMessageOf(updates: readonly SessionUpdate[]): SessionUpdate[] {
  let bytes = 0;
  return updates.slice(0, UPDATES_PER_MESSAGE).filter(({ line }, index) => {
    bytes += Buffer.byteLength(line);
    return index === 0 || bytes <= MESSAGE_BYTES;
  });
}

/** Oldest first. */
export async function readUserUpdates(project: Project, journal: Journal): Promise<UserUpdate[]> {
  const { closed, actions } = await readWork(project, journal);
  const settled = actions.filter(
    ({ settledBy, time, root }) => settledBy === 'person' && root === project.root && time > newsSince(journal),
  );
  const directions = project.owner === undefined ? [] : directionsOf(journal).reverse();
  return [
    ...directions.map(({ event, text }) => ({
      event,
      line: `The user directs this run: ${quoted(text, Infinity)}`,
      quotesOthers: false,
    })),
    ...closed.map((item) => ({ event: item.event, line: english(closedLine(item, LIMITS)), quotesOthers: true })),
    ...settled.map((action) => ({ event: action.event, line: settledLine(action), quotesOthers: true })),
  ].reverse();
}

function settledLine(action: Action): string {
  const name = `Action ${actionName(action, 200)}`;
  return action.approval && action.reason === null
    ? `${name} is approved, for the code as it was then. Run it again with the same key.`
    : `${name}: ${english(action.reason ?? '')}`;
}
