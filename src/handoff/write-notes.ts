// Writes a handoff's notes, and drafts them again if the file or the facts have changed.
import { withProjectLineEnds } from '../base/formatting';
import { readStateText, writeStateText } from '../base/text-file';
import { withFilesLock, type Project } from '../git/project';
import { refuseConflicts } from '../notes/merge/conflicts';
import { spliceLines } from '../notes/outline/splice';
import { withStepsNamed } from '../notes/progress/edit';
import { matchPart, matchSame, OPEN_KINDS } from '../notes/progress/match';
import { readProgress, readWithOtherNotes } from '../notes/progress/read';
import { draftNotes, orStart, type DraftFacts } from './draft';
import { mergeTexts } from './merge';
import type { HandoffDraft } from './prepare';

/** If the notes have changed since the draft was made, drafts again from them and merges in the user's edits. */
export function writeNotes(project: Project, draft: HandoffDraft, reviewed: string): Promise<string> {
  const { file } = draft;
  return withFilesLock(project, async () => {
    const current = await readStateText(project, file);
    refuseConflicts(file, current?.text ?? '');
    const text = mergeTexts(draft.after, reviewed, draftFrom(draft, current?.text));
    const written = current ? text : await withProjectLineEnds(project, file, text);
    await writeStateText(project, file, current, written);
    return written;
  });
}

function draftFrom(draft: HandoffDraft, notes: string | undefined): string {
  if (notes === draft.before) return draft.after;
  // A draft that adds nothing is already in the notes, for example after a rejected commit.
  return draft.before === draft.after && notes?.trim() ? notes : draftAgain(draft, notes);
}

export function draftAgain(draft: HandoffDraft, notes: string | undefined, facts: DraftFacts = draft.facts): string {
  const { file, before, start } = draft;
  const then = readWithOtherNotes(file, orStart(before, start), facts.around);
  const current = orStart(notes, start);
  const now = readWithOtherNotes(file, current, facts.around);
  // A number refers to the list as it was, and another writer may have finished or dropped the step since.
  const named = withStepsNamed(facts.note, then);
  const done = (named.done ?? []).filter(
    (text) => matchSame(now, OPEN_KINDS, text).length > 0 || matchSame(then, OPEN_KINDS, text).length === 0,
  );
  const drop = (named.drop ?? [])
    .map((text) => matchPart(then, text)[0]?.raw ?? text)
    .filter((text) => matchSame(now, [...OPEN_KINDS, 'lessons'], text).length > 0);
  return withTimeOf(draft, draftNotes(file, current, { ...facts, note: { ...facts.note, done, drop } }));
}

/** Keeps the first draft's heading. A new time in it would conflict with the user's edit of that line. */
function withTimeOf({ file, before, after, facts: { around } }: HandoffDraft, text: string): string {
  const [drafted, fresh] = [readProgress(file, after, around.history), readProgress(file, text, around.history)];
  const [old, own] = [drafted.log.newest, fresh.log.newest];
  const heading = old?.isOwn ? drafted.outline.lines[old.node.first] : undefined;
  return heading === undefined || before?.includes(heading) || !own?.isOwn || own.node.rank !== old?.node.rank
    ? text
    : spliceLines(text, own.node.first, 1, [heading]);
}
