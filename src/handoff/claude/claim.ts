// Claude's account of a session, as changes to the notes. It is labelled, and gives way to what the user says.
import type { NewDecision } from '../../notes/decisions/append';
import { editNotes, type Note } from '../../notes/progress/edit';
import { matchSame, OPEN_KINDS } from '../../notes/progress/match';
import { readAmong, type Surroundings } from '../../notes/progress/read';
import { wordingOf } from '../../notes/wording';

export interface Claim {
  model: string;
  done: string[];
  doing: string[];
  next: string[];
  /** Decisions that the log cannot take, and that the handoff's entry keeps instead. */
  unlogged: NewDecision[];
}

/** The user's note, followed by what the claim adds to it. */
export function withClaim(
  file: string,
  text: string,
  { note, claim, around }: { note: Note; claim?: Claim; around: Surroundings },
): Note {
  if (!claim) return note;
  const [before, after] = [
    readAmong(file, text, around),
    readAmong(file, editNotes(file, text, note, around).text, around),
  ];
  const { done = [], doing = [], next = [], issues = [] } = note;
  const usersOwn = new Set([...doing, ...next, ...issues].flatMap((said) => matchSame(after, OPEN_KINDS, said)));
  const added = (said: string): string[] => {
    const [open] = matchSame(after, OPEN_KINDS, said);
    if (open) return usersOwn.has(open) ? [] : [open.raw];
    const isSettled = matchSame(before, OPEN_KINDS, said).length + matchSame(after, ['done'], said).length > 0;
    return isSettled ? [] : [`${said} (${wordingOf(before.language)('byClaude')})`];
  };
  return {
    ...note,
    done: [...done, ...claim.done.flatMap(added)],
    doing: [...doing, ...claim.doing.flatMap(added)],
    next: [...next, ...claim.next.flatMap(added)],
  };
}
