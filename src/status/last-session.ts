// Finds the last session that worked and did not hand off, and what it left, from its transcript alone.
import path from 'node:path';
import type { AgentHomes } from '../adapters/agent';
import { agentById, homeOf } from '../adapters/registry';
import { DAY_MS } from '../base/duration';
import { isWithin } from '../base/paths';
import { nonReadingParts, type Digest, type EventPosition } from '../context/digest';
import { RecentSessions, type Digests } from '../context/recent-sessions';
import { LIVE_MS, type SessionFile } from '../context/session';
import { commitsWithFiles } from '../git/history';
import { stateFileNames, withoutStateFiles } from '../notes/state-files';
import { bindingOf, choicesOf, handsOff } from '../notes/task/current';
import { nameOfTask } from '../notes/task/files';
import { hasNamed, TICK_MS, timeOfChange } from '../sessions/change-times';
import { hasReportedEnd } from '../sessions/handed-off';
import type { Holder } from '../sessions/holds';
import { quoteSession } from '../sessions/quotes';
import { relayInto } from '../sessions/relays';
import type { Liveness, Status } from './status';

export interface BriefCaller {
  /** The ids that the caller's own session may have. */
  sessions?: readonly string[];
  /** The caller's context has just been compacted, so the brief quotes the caller's own transcript. */
  isCompacted?: boolean;
  homes?: AgentHomes;
  /** The session that takes the next feature. By default it is looked up by its id. */
  holder?: Holder;
  /** The user has just started or resumed that session. */
  isStarting?: boolean;
  /** A relay has begun the caller's context. Its prompt has the user's requests, and the handoff all the rest. */
  isRelayed?: boolean;
}

interface Candidate {
  session: SessionFile;
  digest: Digest;
  work: WorkLeft;
  liveness: Liveness;
}

const EARLIER_SESSIONS = 3;
/** How many sessions to look back for the start of a task that has been carried on. */
const LONGEST_CHAIN = 8;

/** Adds the last session to a status. This reads transcripts, so only the brief calls it. */
export async function withLastSession(status: Status, caller: BriefCaller = {}): Promise<Status> {
  if (caller.isRelayed) {
    const words = { requests: [], earlierRequests: [], lastWords: null };
    return { ...status, quotes: status.quotes && { ...status.quotes, ...words } };
  }
  const { root, repo, dataDir, worktree } = status.project;
  const recent = await RecentSessions.open(root, caller.homes, repo && path.join(dataDir, worktree, 'sessions.cache'));
  const recovered = await recoverSession(status, caller, recent);
  await recent.save();
  return { ...status, ...recovered };
}

async function recoverSession(status: Status, caller: BriefCaller, recent: RecentSessions): Promise<Partial<Status>> {
  const since = lastHandoffTime(status);
  const isOwn = (id: string): boolean => caller.sessions?.includes(id) === true;
  const choices = await choicesOf(status.project, status);
  const isOnTask = (id: string): boolean => {
    const binding = bindingOf(choices, id);
    return binding === undefined || binding.data.task === nameOfTask(status.task);
  };
  const isOther = (id: string): boolean => !isOwn(id) && isOnTask(id);
  const isRecent = (lastActive: number): boolean => lastActive > since;
  const others = (): Digests => recent.digests(isOther, isRecent);
  for await (const { session, digest } of caller.isCompacted ? recent.digests(isOwn, isRecent) : []) {
    const quotes = await quoteSession(session, digest, others(), status);
    return { quotes, recovery: { isOwn: true, busyAgents: [] } };
  }

  const busyAgents: string[] = [];
  const candidates: Candidate[] = [];
  const cutOff: Digest[] = [];
  // Opening a session also writes its transcript, so the newest file may not contain the newest work.
  const mayBeLater = (lastActive: number): boolean =>
    isRecent(lastActive) && !candidates.some(({ work }) => work.hasChanges && work.time >= lastActive);
  for await (const { session, digest } of recent.digests(isOther, mayBeLater)) {
    const work = workLeftBy(session, digest, status, since);
    const isCutOff = wasCutOff(session, digest, status);
    if (!work && !isCutOff) continue;
    const liveness = livenessOf(session, digest, status, caller.homes);
    if (isCutOff && liveness !== 'open') cutOff.unshift(digest);
    if (!work) continue;
    if (liveness === 'open' && digest.ending === 'mid-turn') busyAgents.push(session.agentName);
    else candidates.push({ session, digest, work, liveness });
  }
  const best = await chooseCandidate(candidates, status);
  if (!best) return { recovery: { busyAgents } };

  const { session, digest, work, liveness } = best;
  const time = Math.min(digest.lastTime, Date.parse(session.lastActive));
  const hadHandedOff = status.journal?.latest('handoff', session.id) !== undefined;
  const shown = { ...session, lastActive: new Date(time).toISOString() };
  const quotes = await quoteSession(shown, { ...digest, edits: work.edits }, others(), status);
  const unfinished = await unfinishedBefore(best, others(), status, since);
  if (unfinished.length > 0 && !relayInto(session.id, status.journal)) quotes.earlierRequests = unfinished;
  quotes.laterRequests = cutOff
    .filter(({ lastTime }) => lastTime > digest.lastTime)
    .flatMap(({ requests }) => requests);
  const last = { id: session.id, agentName: session.agentName, ending: digest.ending, time, liveness, hadHandedOff };
  return { quotes, recovery: { last, busyAgents } };
}

/**
 * The user's requests to earlier sessions, oldest first: to those whose task has been carried on up to the last session,
 * and to those that were interrupted, and whose work is still uncommitted.
 */
async function unfinishedBefore(last: Candidate, others: Digests, status: Status, since: number): Promise<string[]> {
  const uncommitted = new Set(status.git?.changes.map((change) => change.path));
  const requests: string[] = [];
  let isCarriedOn = last.digest.isContinuation;
  let read = 0;
  for await (const { session, digest } of isCarriedOn || uncommitted.size > 0 ? others : []) {
    if (session.id === last.session.id) continue;
    const work = workLeftBy(session, digest, status, since);
    const isLeftOpen = digest.ending !== 'finished' && work?.files.some((file) => uncommitted.has(file));
    if (work && work.time <= last.work.time && (isCarriedOn || isLeftOpen)) {
      requests.unshift(...digest.requests);
      isCarriedOn = digest.isContinuation;
    }
    if (++read >= (isCarriedOn ? LONGEST_CHAIN : EARLIER_SESSIONS)) break;
  }
  return requests;
}

/** Prefers the last session that changed files, unless it finished and a later one was interrupted in a task. */
async function chooseCandidate(candidates: readonly Candidate[], status: Status): Promise<Candidate | undefined> {
  const latestFirst = candidates.toSorted((a, b) => b.work.time - a.work.time);
  const changed = latestFirst.find(({ work }) => work.hasChanges);
  const started = latestFirst.find(({ work }) => !work.hasChanges && work.time > (changed?.work.time ?? 0));
  const goesFirst =
    changed?.digest.ending === 'finished' && started?.digest.ending !== 'finished' && started?.digest.requests.length;
  for (const candidate of goesFirst ? [started, changed] : [changed, started]) {
    if (candidate && !(await isSuperseded(candidate.work, status))) return candidate;
  }
  return undefined;
}

/** Whether a session that took the task over was stopped with a request still open. One with hooks got the brief. */
function wasCutOff({ id }: SessionFile, { ending, requests, isContinuation }: Digest, { journal }: Status): boolean {
  const hasTakenOver = isContinuation || journal?.latest('hook', id) !== undefined;
  return hasTakenOver && ending !== 'finished' && requests.length > 0 && !journal?.latest('handoff', id);
}

/** The task's last handoff in this clone's journal, or in a commit from any clone; else the task's start. */
function lastHandoffTime({ handoff, git, task }: Status): number {
  const times = [handoff?.time, git?.commits.find(handsOff(task))?.time, task?.started];
  return Math.max(0, ...times.map((time) => Date.parse(time ?? '') || 0));
}

function livenessOf(
  session: SessionFile,
  { ending }: Digest,
  { journal }: Status,
  homes: AgentHomes | undefined,
): Liveness {
  if (ending === 'limit' || ending === 'error' || hasReportedEnd(session, journal)) return 'ended';
  // The process id may have been reused, so a long silence is better evidence.
  if (Date.now() - Date.parse(session.lastActive) > LIVE_MS) return 'ended';
  const agent = agentById(session.agent);
  const state = agent.sessions.processOf?.(homeOf(agent, homes), session.id) ?? 'unknown';
  return ({ running: 'open', gone: 'ended', unknown: 'unknown' } as const)[state];
}

const COMMIT = /\bgit (?:-\S+ \S+ )*commit\b|\bbaton checkpoint\b/;
const HANDOFF = /\shandoff(?:\s|$)/;
const MAX_CHANGES = 200;

interface WorkLeft {
  /** The time of the session's last change, or else of its last step. */
  time: number;
  /** False if the session had only started: it has open tasks, or was interrupted while it ran commands. */
  hasChanges: boolean;
  edits: Digest['edits'];
  /** The files changed by edit tools or by commands, apart from the state files. */
  files: string[];
  /** The session ended by updating the notes and committing, which is a manual handoff. */
  isWrappedUp: boolean;
}

/** Undefined for a session that has only read and talked since the last handoff, which was at `since`. */
function workLeftBy(session: SessionFile, digest: Digest, status: Status, since: number): WorkLeft | undefined {
  const handoff = status.journal?.latest('handoff', session.id);
  // The session may have handed off since, for another task.
  const read =
    handoff && (handoff.id === status.handoff?.id || Date.parse(handoff.time) > since)
      ? handoff.data.transcript
      : undefined;
  const isLater = ({ time, offset }: EventPosition): boolean =>
    read?.file === session.transcript && offset !== undefined ? offset > read.bytes : time > since;
  const edits = digest.edits.filter(isLater);
  // The `baton handoff` command ends after the handoff that it records, but is not new work.
  const commands = digest.commands.filter((command) => isLater(command) && !HANDOFF.test(command.text));
  const byCommands = changedByCommands(commands, status);
  const commit = commands.findLast(({ text, failed }) => !failed && COMMIT.test(text));
  const files = withoutStateFiles(
    status,
    [...edits, ...byCommands].map(({ file }) => file),
  );
  // A session that only commits has saved another session's work.
  const hasRunMore = commands.some(({ text }) =>
    nonReadingParts(text).some((action) => !/^(?:git|baton) /.test(action)),
  );
  const hasChanges = files.length > 0 || (commit !== undefined && hasRunMore);
  const hasStarted =
    !handoff &&
    digest.lastTime > since &&
    (digest.openTasks.length > 0 || (digest.ending !== 'finished' && commands.length + edits.length > 0));
  if (!hasChanges && !hasStarted) return undefined;

  const last = edits.at(-1);
  const times = hasChanges ? [...edits, ...byCommands, commit].map((step) => step?.time ?? 0) : [digest.lastTime];
  return {
    time: Math.min(Math.max(...times), Date.parse(session.lastActive)),
    hasChanges,
    edits,
    files,
    isWrappedUp:
      digest.ending === 'finished' &&
      last !== undefined &&
      isWithin(last.file, new Set(stateFileNames(status))) &&
      (commit?.time ?? 0) >= last.time,
  };
}

/** The uncommitted files that changed while a command ran, or after the start of a command that names them. */
function changedByCommands(commands: Digest['commands'], { project, git }: Status): { file: string; time: number }[] {
  const latestFirst = commands.toReversed();
  const calls = commands.map(({ text }) => text);
  return (commands.length > 0 ? (git?.changes ?? []) : []).slice(0, MAX_CHANGES).flatMap((change) => {
    const { time, unsure } = timeOfChange(project.root, change);
    const begun = latestFirst.filter(({ from }) => from - TICK_MS <= time);
    const command =
      begun.find((ran) => unsure === undefined && time <= ran.time) ??
      (begun.length > 0 && hasNamed({ calls }, change.path)
        ? begun.find(({ text }) => hasNamed({ calls: [text] }, change.path))
        : undefined);
    return command ? [{ file: change.path, time: command.time }] : [];
  });
}

/** Whether the work is committed and the project has moved on. A commit of only that work does not count. */
async function isSuperseded({ time, files, isWrappedUp }: WorkLeft, status: Status): Promise<boolean> {
  const { git, project } = status;
  const uncommitted = files.filter((file) => git?.changes.some(({ path }) => path === file));
  if (isWrappedUp && uncommitted.length === 0) return true;
  const later = git?.commits.filter((commit) => commit.parents.length > 0 && Date.parse(commit.time) > time) ?? [];
  if (!project.repo || later.length === 0) return false;

  const listed = await commitsWithFiles(project.repo, ['--no-walk', ...later.map(({ id }) => id)]);
  if (uncommitted.some((file) => !listed.some((commit) => commit.files.includes(file)))) return false;
  const [notes, work] = [new Set(stateFileNames(status)), new Set(files)];
  const otherWork = listed.filter((commit) => commit.files.some((file) => !files.includes(file)));
  return (
    otherWork.length > 1 ||
    otherWork.some(
      (commit) =>
        [notes, work].every((names) => commit.files.some((file) => isWithin(file, names))) ||
        later.some(({ id, time: made }) => id === commit.id && Date.parse(made) > time + DAY_MS),
    )
  );
}
