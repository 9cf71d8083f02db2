// Writes a handoff's notes.
import { BatonError } from '../base/errors';
import { withProjectsLineEnds } from '../base/formatting';
import { readTextFile, writeTextFile } from '../base/text-file';
import { withFilesLock, type Project } from '../git/project';
import { refuseConflicts } from '../notes/conflicts';
import { draftNotes, orTemplate } from './draft';
import { mergeTexts } from './merge';
import type { HandoffDraft } from './prepare';

/** The notes may have changed since the draft was made. Both sets of changes are kept, or nothing is written. */
export function writeNotes(
  project: Project,
  { file, before, after, facts }: HandoffDraft,
  reviewed: string,
): Promise<string> {
  return withFilesLock(project, async () => {
    const current = await readTextFile(project, file);
    refuseConflicts(file, current?.text ?? '');
    const redrafted = current?.text === before ? after : draftNotes(file, orTemplate(current?.text), facts);
    const text = reviewed === after ? redrafted : mergeTexts(before ?? '', reviewed, current?.text ?? '');
    if (text === undefined) {
      throw new BatonError(
        'blocked',
        `${file} was changed in the same places as your draft, so nothing was written. Copy what you need from the draft, cancel, and hand off again.`,
      );
    }
    const written = current ? text : await withProjectsLineEnds(project, file, text);
    await writeTextFile(project, file, current, written);
    return written;
  });
}
