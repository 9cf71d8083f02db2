// When a session gets the brief: at each start and after each compaction, or at its first chance after that.
import type { Session } from '../../context/session';
import { readEpoch } from '../../context/session-finder';
import type { Project } from '../../git/project';
import { appendEvent, type Journal } from '../../journal/journal';
import { answerFormat, type HookCall } from './call';

export interface BriefTiming {
  when: 'now' | 'later';
  isCompacted?: boolean | undefined;
}

/** The hook before a compaction is the only timely sign of one in some agents. */
export async function recordCompaction(project: Project, { caller, moment, session }: HookCall): Promise<void> {
  if (moment !== 'compact' || !caller?.lacksStartAfterCompaction) return;
  await appendEvent(project, 'reminder', {}, `${session} compaction`);
}

export async function takeBrief(
  project: Project,
  journal: Journal,
  { caller, moment, session: id, isCompacted }: HookCall,
  session: Session | undefined,
): Promise<BriefTiming | undefined> {
  if (moment === 'start') return { when: 'now', isCompacted };
  const hadItAtStart = answerFormat({ caller, moment: 'start' }) !== undefined;
  const ownEpoch = async (): Promise<string> => (session ? readEpoch(session) : 'start');
  const epoch = hadItAtStart ? journal.latest('reminder', `${id} compaction`)?.id : await ownEpoch();
  if (epoch === undefined) return undefined;
  const key = `${id} ${epoch} brief`;
  const given = journal.latest('reminder', key);
  if (given && (hadItAtStart || given.time >= (journal.latest('hook', id)?.time ?? ''))) return undefined;
  // The brief is no reason to keep an agent from stopping.
  if (moment === 'stop') return { when: 'later' };
  await appendEvent(project, 'reminder', {}, key);
  return { when: 'now', isCompacted: epoch !== 'start' };
}
