// Writes a handoff's notes.
import { withProjectsLineEnds } from '../base/formatting';
import { readStateText, writeStateText } from '../base/text-file';
import { withFilesLock, type Project } from '../git/project';
import { refuseConflicts } from '../notes/conflicts';
import { mergeTexts } from './merge';
import type { HandoffDraft } from './prepare';
import { draftAgain } from './redraft-notes';

/** The notes may have changed since the draft was made. Then it is made again from them, and the user's edits are merged in. */
export function writeNotes(project: Project, draft: HandoffDraft, reviewed: string): Promise<string> {
  const { file } = draft;
  return withFilesLock(project, async () => {
    const current = await readStateText(project, file);
    refuseConflicts(file, current?.text ?? '');
    const text = mergeTexts(draft.after, reviewed, draftFrom(draft, current?.text));
    const written = current ? text : await withProjectsLineEnds(project, file, text);
    await writeStateText(project, file, current, written);
    return written;
  });
}

function draftFrom(draft: HandoffDraft, notes: string | undefined): string {
  if (notes === draft.before) return draft.after;
  // A draft that adds nothing is in the notes already, as after a rejected commit.
  return draft.before === draft.after && notes?.trim() ? notes : draftAgain(draft, notes);
}
