// Makes a handoff's draft again, from newer notes or with other facts.
import { spliceLines } from '../notes/outline/splice';
import { withStepsNamed } from '../notes/progress/edit';
import { matchPart, matchSame, OPEN_KINDS } from '../notes/progress/match';
import { readAmong, readProgress } from '../notes/progress/read';
import { draftNotes, orStart, type Facts } from './draft';
import type { HandoffDraft } from './prepare';

export function draftAgain(draft: HandoffDraft, notes: string | undefined, facts: Facts = draft.facts): string {
  const { file, before, start } = draft;
  const [then, now] = [
    readAmong(file, orStart(before, start), facts.around),
    readAmong(file, orStart(notes, start), facts.around),
  ];
  // A number means a place in the list as it was, and another writer may have settled the step since.
  const named = withStepsNamed(facts.note, then);
  const done = (named.done ?? []).filter(
    (text) => matchSame(now, OPEN_KINDS, text).length > 0 || matchSame(then, OPEN_KINDS, text).length === 0,
  );
  const drop = (named.drop ?? [])
    .map((text) => matchPart(then, text)[0]?.raw ?? text)
    .filter((text) => matchSame(now, [...OPEN_KINDS, 'lessons'], text).length > 0);
  return withTimeOf(draft, draftNotes(file, orStart(notes, start), { ...facts, note: { ...facts.note, done, drop } }));
}

/** A later time in the record's heading would look like an edit to a line that the user may have changed or deleted. */
function withTimeOf({ file, before, after, facts: { around } }: HandoffDraft, text: string): string {
  const [drafted, fresh] = [readProgress(file, after, around.history), readProgress(file, text, around.history)];
  const [old, own] = [drafted.log.newest, fresh.log.newest];
  const heading = old?.isOwn ? drafted.outline.lines[old.node.first] : undefined;
  return heading === undefined || before?.includes(heading) || !own?.isOwn || own.node.rank !== old?.node.rank
    ? text
    : spliceLines(text, own.node.first, 1, [heading]);
}
