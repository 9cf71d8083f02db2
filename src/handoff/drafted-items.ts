// Adds the steps and decisions that Claude drafted to the notes and the decision log. The user's own note comes first.
import { BatonError } from '../base/errors';
import type { Project } from '../git/project';
import type { NewDecision } from '../notes/decisions/append';
import { decisionTarget, recordDecision } from '../notes/decisions/record';
import { matchKey, plainText } from '../notes/outline/inline';
import { editNotes, type Note } from '../notes/progress/edit';
import { matchSame, OPEN_KINDS } from '../notes/progress/match';
import { readWithOtherNotes, type NotesContext } from '../notes/progress/read';
import { fileFor, readStateFiles, type StateFiles } from '../notes/state-files';
import { wordingOf } from '../notes/wording';
import { writableFile } from '../notes/write';

export interface ClaudeClaim {
  model: string;
  done: string[];
  doing: string[];
  next: string[];
  /** Decisions that cannot be written to the decision log, so they go in the handoff's entry. */
  unlogged: NewDecision[];
}

/** The user's note, followed by what the claim adds to it. */
export function withClaim(
  file: string,
  text: string,
  { note, claim, around }: { note: Note; claim?: ClaudeClaim; around: NotesContext },
): Note {
  if (!claim) return note;
  const before = readWithOtherNotes(file, text, around);
  const after = readWithOtherNotes(file, editNotes(file, text, note, around).text, around);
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

export interface DraftedDecisions {
  file: string;
  items: NewDecision[];
}

/** The decisions whose titles are not in the log yet, without duplicates. */
export function newDecisions(state: StateFiles, decisions: readonly NewDecision[]): DraftedDecisions {
  const keyOf = ({ title }: { title: string }): string => matchKey(plainText(title));
  const known = new Set(state.decisions?.items.map(keyOf));
  return {
    file: decisionTarget(state) === 'progress' ? state.projectNotes.file : fileFor(state, 'decisions'),
    items: decisions.filter((decision) => decision.title !== '' && known.size < known.add(keyOf(decision)).size),
  };
}

/** False if the decision log is damaged, or belongs to an ADR tool. */
export function canRecord(state: StateFiles): boolean {
  try {
    writableFile(state, decisionTarget(state));
    return true;
  } catch (error) {
    if (error instanceof BatonError) return false;
    throw error;
  }
}

/** Returns the files to commit. The log may have gained some of the decisions since they were drafted. */
export async function appendDecisions(project: Project, decisions: readonly NewDecision[] = []): Promise<string[]> {
  if (decisions.length === 0) return [];
  const { file, items } = newDecisions(await readStateFiles(project), decisions);
  for (const decision of items) await recordDecision(project, decision);
  return [file];
}
