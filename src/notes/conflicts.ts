// Merge conflict markers in a state file.
import { FileError } from '../base/errors';
import { splitLines } from '../base/text';

export interface Conflict {
  /** The lines of the opening and closing markers, from 0. */
  first: number;
  last: number;
  ours: string[];
  /** Present only in the diff3 styles. */
  base: string[] | undefined;
  theirs: string[];
}

/** Lines keep their ends. Markers shown inside a code fence are an example, not a conflict. */
export function findConflicts(text: string): Conflict[] {
  if (!/^<{7}/m.test(text)) return [];
  const conflicts: Conflict[] = [];
  let open: Conflict | undefined;
  let side: string[] = [];
  let fenced: Conflict[] | undefined;
  splitLines(text).forEach((line, index) => {
    if (/^<{7}(?:\s|$)/.test(line)) {
      open = { first: index, last: index, ours: [], base: undefined, theirs: [] };
      side = open.ours;
    } else if (!open) {
      if (/^\s*```/.test(line)) fenced = fenced ? undefined : [];
    } else if (/^\|{7}(?:\s|$)/.test(line)) side = open.base = [];
    else if (/^={7}\s*$/.test(line) && side !== open.theirs) side = open.theirs;
    else if (/^>{7}(?:\s|$)/.test(line)) {
      (fenced ?? conflicts).push({ ...open, last: index });
      open = undefined;
    } else side.push(line);
  });
  // A fence that never closes hides nothing, and half a conflict is still one.
  return [...conflicts, ...(fenced ?? []), ...(open ? [open] : [])];
}

export function refuseConflicts(file: string, text: string): void {
  const [conflict] = findConflicts(text);
  if (conflict) {
    throw new FileError(
      file,
      conflict.first + 1,
      'The file has merge conflict markers. Resolve the conflict, and Baton reads it again.',
    );
  }
}
