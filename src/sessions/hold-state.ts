// Whether a hold still stands. Only the taking is recorded: its end is derived, so a killed agent holds nothing for long.
import type { AgentHomes } from '../adapters/agent';
import { statOf } from '../adapters/common/files';
import { AGENTS, homeOf } from '../adapters/registry';
import type { ProcessState } from '../adapters/sessions';
import { isLocal, runningPid } from '../base/process';
import { LIVE_MS } from '../context/session';
import type { JournalEvent } from '../journal/events';
import type { Journal } from '../journal/journal';
import { hasReportedEnd } from './handed-off';

export type Hold = JournalEvent<'hold'>;

/** Of several holds on one feature, only this one counts. */
export function lastHoldOn(holds: readonly Hold[], feature: string | undefined): Hold | undefined {
  return holds.find(({ data }) => feature !== undefined && data.feature?.key === feature);
}

/** The hold of another session that has taken this session's feature since, and is still on it. */
export function takeoverFrom(session: string, journal: Journal): Hold | undefined {
  const last = lastHoldOn(journal.all('hold'), journal.latest('hold', session)?.data.feature?.key);
  return last && last.key !== session && isActive(last, journal) && !isVerified(last, journal) ? last : undefined;
}

/** Whether the holder is still at work. */
export function isActive(hold: Hold, anyJournal: Journal, homes?: AgentHomes): boolean {
  const { key: id = '', time, worktree, data } = hold;
  const [journal, { transcript }] = [anyJournal.of(worktree), data];
  if (data.isRun && stateOfHolder(hold, journal) === 'running') return true;
  const lastActive = Math.max(Date.parse(time), (transcript && statOf(transcript.file)?.mtimeMs) ?? 0);
  if (Date.now() - lastActive > LIVE_MS) return false;
  // A caller without a transcript is not named in its handoff.
  const handoff = journal.latest('handoff', id) ?? (transcript ? undefined : journal.latest('handoff'));
  if (handoff && handoff.time >= time) return false;
  if (hasReportedEnd({ id, lastActive: new Date(lastActive).toISOString() }, journal)) return false;
  return stateOfHolder(hold, journal, homes) !== 'gone';
}

function stateOfHolder({ key: id = '', data }: Hold, journal: Journal, homes?: AgentHomes): ProcessState {
  const agent = AGENTS.find((known) => known.id === data.transcript?.agent);
  if (agent?.sessions.processOf) return agent.sessions.processOf(homeOf(agent, homes), id);
  const identity = data.process ?? journal.latest('hook', id)?.data.process;
  if (identity === undefined || !isLocal(identity)) return 'unknown';
  return runningPid(identity) === undefined ? 'gone' : 'running';
}

/** Whether anybody has verified the feature since it was taken. */
export function isVerified({ time, data: { feature } }: Hold, journal: Journal | undefined): boolean {
  return (journal?.all('receipt') ?? []).some(
    (receipt) => receipt.key === feature?.key && receipt.time >= time && receipt.data.outcome !== 'failed',
  );
}
