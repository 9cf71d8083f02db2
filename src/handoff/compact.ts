// Before a compaction: keeps the work and the session's words. It changes none of the user's files.
import type { Session } from '../context/session';
import { autoSnapshot } from '../evidence/snapshots';
import { requireWritableData, type Project } from '../git/project';
import { saveQuotes } from './quotes';
import { readWorker } from './session-work';

export async function saveBeforeCompact(project: Project, session: Session): Promise<void> {
  await requireWritableData(project);
  await autoSnapshot(project, 'Before a compaction');
  await saveQuotes(project, await readWorker(project, session));
}
