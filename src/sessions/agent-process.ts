// Learns from a session's process of the ends that its agent does not report: a kill, and a new session in its place.
import type { Agent } from '../adapters/agent';
import { ancestorNamed } from '../base/ancestors';
import { identityOf } from '../base/process';
import { SessionFinder } from '../context/session-finder';
import type { Project } from '../git/project';
import type { HookRecord } from '../journal/events';
import { tryAppendEvent, type Journal } from '../journal/journal';
import { hasReportedEnd } from './handed-off';
import type { Holder } from './holds';

/** The identity of the agent's process that runs this hook, if Baton can find it. */
export function processOfAgent({ terminal }: Agent): string | undefined {
  const pid = terminal && ancestorNamed(terminal.command);
  return pid === undefined ? undefined : identityOf(pid);
}

/**
 * Passes a fresh session the hold of the one that the user has left: the last in its process to finish a turn. That one
 * is not recorded as ended, since a process can serve several windows.
 */
export async function inheritHold(
  project: Project,
  journal: Journal,
  { id, ...successor }: Holder,
  { agent, process }: HookRecord,
): Promise<void> {
  const isSibling = (session: string | undefined): boolean => {
    const hook = session === undefined || session === id ? undefined : journal.latest('hook', session)?.data;
    return hook?.agent === agent && hook.process === process;
  };
  const holds = journal.all('hold');
  if (!holds.some(({ key, data }) => data.feature && isSibling(key))) return;
  const [left] = (await new SessionFinder(project.root).sessions(project.config))
    .filter((session) => isSibling(session.id) && session.live && !session.busy && !hasReportedEnd(session, journal))
    .sort((a, b) => b.lastActive.localeCompare(a.lastActive));
  const hold = left && journal.latest('hold', left.id);
  const feature = hold?.data.feature;
  if (feature && holds.find(({ data }) => data.feature?.key === feature.key) === hold) {
    await tryAppendEvent(project, 'hold', { ...hold.data, ...successor }, id);
  }
}
