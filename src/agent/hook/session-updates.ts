// What others have done to a session's own work: finished its task, or taken its feature.
import { quoted } from '../../base/text';
import type { Journal } from '../../journal/journal';
import { takeoverFrom } from '../../sessions/hold-state';

export interface SessionUpdate {
  event: string;
  line: string;
}

export function finishedTaskUpdates(journal: Journal, session: string): SessionUpdate[] {
  const binding = journal.latest('binding', session);
  if (binding?.data.finished === undefined) return [];
  const line = `Your task ${quoted(binding.data.finished, 100)} was finished from outside this session. Your notes and handoff would now go to the default task, so ask the user before you go on with that work.`;
  return [{ event: binding.id, line }];
}

export function takeoverUpdates(journal: Journal, session: string): SessionUpdate[] {
  const hold = takeoverFrom(session, journal);
  if (!hold?.data.feature) return [];
  const line = `Another session (${hold.data.agentName}) has since taken the feature ${quoted(hold.data.feature.title, 80)}. Call next_feature before you work on it, and tell the user if you have begun it.`;
  // A run takes its feature again for each of its sessions.
  return [{ event: `${journal.latest('hold', session)?.id ?? ''} ${hold.key ?? ''}`, line }];
}
