// What the user, and not the model, is told at the end of a turn.
import { statOf } from '../../adapters/common/files';
import type { Text } from '../../base/message';
import { LIVE_MS } from '../../context/session';
import { SessionFinder } from '../../context/session-finder';
import type { Project } from '../../git/project';
import type { JournalEvent } from '../../journal/events';
import { readJournal } from '../../journal/journal';
import { readStateFiles } from '../../notes/state-files';
import { describeOverlaps, findOverlaps, takeOverlaps } from '../../sessions/overlaps';
import { readHookCache } from './cache';
import type { HookCall } from './call';
import { takeDeclined } from './relay';

/** `isLast` means that the turn really ends. */
export async function warningsAtStop(call: HookCall, project: Project, isLast: boolean): Promise<Text[]> {
  if (call.moment !== 'stop' || !call.caller?.tellUser) return [];
  const declined = isLast ? await takeDeclined(project, call.session) : undefined;
  return [...(declined ? [declined] : []), ...(await overlapWarnings(call, project))];
}

/** Only if another session with hooks may be live, since this reads both transcripts. */
async function overlapWarnings(call: HookCall, project: Project): Promise<Text[]> {
  const journal = await readJournal(project);
  const isLive = ({ key: session = '' }: JournalEvent<'hook'>): boolean => {
    const transcript = readHookCache({ session, subagent: undefined })?.transcript;
    return (
      session !== call.session && transcript !== undefined && Date.now() - (statOf(transcript)?.mtimeMs ?? 0) < LIVE_MS
    );
  };
  if (!journal.all('hook').some((hook) => hook.data.event !== 'SessionEnd' && isLive(hook))) return [];
  const [state, sessions] = await Promise.all([
    readStateFiles(project),
    new SessionFinder(project.root).sessions(project.config),
  ]);
  return describeOverlaps(await takeOverlaps(project, await findOverlaps(project, state, journal, sessions)));
}
