// Recovers the last session that worked and did not hand off, from its transcript alone.
import path from 'node:path';
import type { AgentHomes } from '../context/agent';
import { AGENTS, homeOf } from '../context/agents';
import type { Digest } from '../context/digest';
import { RecentSessions, type Digests } from '../context/recent-sessions';
import { LIVE_MS, type SessionFile } from '../context/session';
import { isHandoff } from '../git/history';
import { hasSaidItEnds } from './handed-off';
import { isOvertaken, workLeftBy, type WorkLeft } from './left-work';
import { quoteSession } from './quotes';
import type { Presence, Status } from './status';

/** Who asks for the brief. */
export interface Asker {
  /** The ids that its own session may have. */
  sessions?: readonly string[];
  /** Its context has just been compacted, so the words that it needs are its own. */
  isCompacted?: boolean;
  homes?: AgentHomes;
}

interface Candidate {
  session: SessionFile;
  digest: Digest;
  work: WorkLeft;
  presence: Presence;
}

const EARLIER_SESSIONS = 3;

/** The status as the brief needs it. Nothing else pays for reading transcripts. */
export async function withLastSession(status: Status, asker: Asker = {}): Promise<Status> {
  const { root, repo, dataDir, worktree } = status.project;
  const recent = await RecentSessions.open(root, asker.homes, repo && path.join(dataDir, worktree, 'sessions.cache'));
  const recovered = await recover(status, asker, recent);
  await recent.save();
  return { ...status, ...recovered };
}

async function recover(status: Status, asker: Asker, recent: RecentSessions): Promise<Partial<Status>> {
  const since = lastHandoffTime(status);
  const isOwn = (id: string): boolean => asker.sessions?.includes(id) === true;
  const isOther = (id: string): boolean => !isOwn(id);
  const isRecent = (lastActive: number): boolean => lastActive > since;
  const others = (): Digests => recent.digests(isOther, isRecent);
  for await (const { session, digest } of asker.isCompacted ? recent.digests(isOwn, isRecent) : []) {
    const quotes = await quoteSession(session, digest, others(), status.quotes);
    return { quotes, recovery: { isOwn: true, atWork: [] } };
  }

  const atWork: string[] = [];
  const candidates: Candidate[] = [];
  // A transcript is also written when it is merely opened, so the newest file need not hold the newest work.
  const mayBeLater = (lastActive: number): boolean =>
    isRecent(lastActive) && !candidates.some(({ work }) => work.hasChanges && work.time >= lastActive);
  for await (const { session, digest } of recent.digests(isOther, mayBeLater)) {
    const work = workLeftBy(session, digest, status, since);
    if (!work) continue;
    const presence = await presenceOf(session, digest, status, asker.homes);
    if (presence === 'open' && digest.ending === 'mid-turn') atWork.push(session.agentName);
    else candidates.push({ session, digest, work, presence });
  }
  const best = await choose(candidates, status);
  if (!best) return { recovery: { atWork } };

  const { session, digest, work, presence } = best;
  const time = Math.min(digest.lastTime, Date.parse(session.lastActive));
  const hadHandedOff = status.journal?.latest('handoff', session.id) !== undefined;
  const shown = { ...session, lastActive: new Date(time).toISOString() };
  const quotes = await quoteSession(shown, { ...digest, edits: work.edits }, others(), status.quotes);
  if (quotes.earlierRequests.length === 0) {
    quotes.earlierRequests = await unfinishedBefore(best, others(), status, since);
  }
  return {
    quotes,
    recovery: { last: { agentName: session.agentName, ending: digest.ending, time, presence, hadHandedOff }, atWork },
  };
}

/** The requests of an earlier session that was cut off, and whose work still lies uncommitted. */
async function unfinishedBefore(last: Candidate, others: Digests, status: Status, since: number): Promise<string[]> {
  const uncommitted = new Set(status.git?.changes.map((change) => change.path));
  let read = 0;
  for await (const { session, digest } of uncommitted.size > 0 ? others : []) {
    if (session.id === last.session.id) continue;
    const work = digest.ending === 'finished' ? undefined : workLeftBy(session, digest, status, since);
    if (work && work.time <= last.work.time && work.files.some((file) => uncommitted.has(file))) return digest.requests;
    if (++read === EARLIER_SESSIONS) break;
  }
  return [];
}

/** The last that changed files. One that only set out goes before it if that finished, and this was cut off in a task. */
async function choose(candidates: readonly Candidate[], status: Status): Promise<Candidate | undefined> {
  const latestFirst = candidates.toSorted((a, b) => b.work.time - a.work.time);
  const changed = latestFirst.find(({ work }) => work.hasChanges);
  const setOut = latestFirst.find(({ work }) => !work.hasChanges && work.time > (changed?.work.time ?? 0));
  const goesFirst =
    changed?.digest.ending === 'finished' && setOut?.digest.ending !== 'finished' && setOut?.digest.requests.length;
  for (const candidate of goesFirst ? [setOut, changed] : [changed, setOut]) {
    if (candidate && !(await isOvertaken(candidate.work, status))) return candidate;
  }
  return undefined;
}

/** Here or, going by its commit, in another clone. */
function lastHandoffTime({ handoff, git }: Status): number {
  return Math.max(0, ...[handoff, git?.commits.find(isHandoff)].map((found) => Date.parse(found?.time ?? '') || 0));
}

async function presenceOf(
  session: SessionFile,
  { ending }: Digest,
  { journal }: Status,
  homes: AgentHomes | undefined,
): Promise<Presence> {
  if (ending === 'limit' || ending === 'error' || hasSaidItEnds(session, journal)) return 'ended';
  // An id may have gone to another process since, so a long silence says more.
  if (Date.now() - Date.parse(session.lastActive) > LIVE_MS) return 'ended';
  const agent = AGENTS[session.agent];
  const state = (await agent.processOf?.(homeOf(agent, homes), session.id)) ?? 'unknown';
  return ({ running: 'open', gone: 'ended', unknown: 'unknown' } as const)[state];
}
