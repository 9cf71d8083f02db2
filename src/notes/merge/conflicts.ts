// Finds git's conflict markers in a state file.
import { FileError } from '../../base/errors';
import { msg } from '../../base/message';
import { splitLines } from '../../base/text';
import type { Versions } from './versions';

export interface Conflict {
  /** The lines of the opening and closing markers, from 0. */
  first: number;
  last: number;
  ours: string[];
  /** Present only in the diff3 styles. */
  base: string[] | undefined;
  theirs: string[];
}

/** Lines keep their line ends. Markers inside a code fence are treated as an example, not a conflict. */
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
  // Include conflicts inside an unclosed fence, and a conflict that has no closing marker.
  return [...conflicts, ...(fenced ?? []), ...(open ? [open] : [])];
}

export function refuseConflicts(file: string, text: string): void {
  const [conflict] = findConflicts(text);
  if (!conflict) return;
  const message = msg`The file has merge conflict markers. Resolve the conflict so that Baton can read it.`;
  throw new FileError(file, conflict.first + 1, message);
}

/** The whole text as one version has it, with the other side's changes that did not conflict. */
export function versionIn(text: string, conflicts: readonly Conflict[], version: keyof Versions<string>): string {
  const lines = splitLines(text);
  for (const conflict of conflicts.toReversed()) {
    lines.splice(conflict.first, conflict.last - conflict.first + 1, conflict[version]?.join('') ?? '');
  }
  return lines.join('');
}
