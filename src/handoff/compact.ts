// Before a compaction: saves what the transcript knows into the notes, without a check or a commit.
import { readActivity } from '../context/activity';
import type { Session } from '../context/session';
import { autoSnapshot } from '../evidence/snapshots';
import { requireWritableData, type Project } from '../git/project';
import { editStateFile } from '../notes/write';
import { draftNotes } from './draft';

/** Returns the file that was written. */
export async function saveBeforeCompact(project: Project, session: Session): Promise<string> {
  await requireWritableData(project);
  await autoSnapshot(project, 'Before a compaction');
  const facts = {
    note: {},
    why: undefined,
    check: undefined,
    head: undefined,
    changed: [],
    outdated: [],
    session: { session, activity: await readActivity(session, project.root) },
  };
  return (await editStateFile(project, 'progress', (text, file) => draftNotes(file, text, facts, 'note'))).file;
}
