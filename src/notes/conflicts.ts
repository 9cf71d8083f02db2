// Finds merge conflicts in a state file, and resolves those in which both sides only added entries.
import { diffComm } from 'node-diff3';
import type { StateKind } from '../base/config';
import { BatonError, FileError } from '../base/errors';
import { msg } from '../base/message';
import { lineEndOf, splitLines } from '../base/text';
import { readStateText, writeStateText } from '../base/text-file';
import { withFilesLock, type Project } from '../git/project';
import { conflictStages, type ConflictStages } from '../git/status';
import { readDecisions } from './decisions/read';
import { mergeFeatures } from './features/edit';
import { matchKey } from './outline/inline';
import { descendants } from './outline/node';
import { readProgress } from './progress/read';
import { isWrittenByBaton } from './progress/state';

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
function findConflicts(text: string): Conflict[] {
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

const STATE_LINE = /^- (?:Latest commit|Test status|最新提交|[测測][试試][状狀][态態])/;

/** Consecutive lines that are kept or dropped together. */
interface Unit {
  text: string;
  /** Equal for the same unit on both sides. */
  key: string;
  /** `state` is a line that every handoff rewrites. */
  kind: 'entry' | 'item' | 'state' | 'blank' | 'other';
}

/**
 * The text with both sides' entries, or undefined if either side did more than add entries. Concatenating the halves of
 * a conflict would cut the first entry short, because git moves lines that both entries share out of the conflict. So
 * each side is rebuilt in full, and complete entries are merged.
 */
export function mergeAdditions(
  file: string,
  kind: StateKind,
  text: string,
  stages?: ConflictStages,
): string | undefined {
  const conflicts = findConflicts(text);
  if (conflicts.length === 0 || conflicts.some(({ first, last }) => first === last)) return undefined;
  const [ours, theirs] = [sideOf(text, conflicts, 'ours'), sideOf(text, conflicts, 'theirs')];
  try {
    if (changesOldLines(conflicts, stages)) return undefined;
    return kind === 'features'
      ? mergeFeatures(file, ours, theirs)
      : mergeUnits(unitsOf(file, kind, ours), unitsOf(file, kind, theirs), lineEndOf(ours));
  } catch (error) {
    if (error instanceof FileError) return undefined;
    throw error;
  }
}

function sideOf(text: string, conflicts: readonly Conflict[], side: 'ours' | 'theirs'): string {
  const lines = splitLines(text);
  for (const conflict of conflicts.toReversed()) {
    lines.splice(conflict.first, conflict.last - conflict.first + 1, conflict[side].join(''));
  }
  return lines.join('');
}

/** Ignores list numbers and trailing commas, which change when an entry is added nearby. */
function mergeKey(line: string): string {
  return line.trim().replace(/^\d+(?=[.)、])|,$/g, '');
}

function changesOldLines(conflicts: readonly Conflict[], stages: ConflictStages | undefined): boolean {
  const keys = (lines: readonly string[]): Set<string> =>
    new Set(lines.map(mergeKey).filter((key) => /[\p{L}\p{N}]/u.test(key) && !STATE_LINE.test(key)));
  const missing = (base: Set<string>, side: Set<string>): string[] => [...base].filter((key) => !side.has(key));
  const dropsBaseLine = ({ base = [], ours, theirs }: Conflict): boolean =>
    [ours, theirs].some((side) => missing(keys(base), keys(side)).length > 0);
  if (conflicts.some(dropsBaseLine)) return true;
  if (!stages) return false;
  const keysAt = (stage: keyof ConflictStages): Set<string> => keys(splitLines(stages[stage]));
  const [base, ours, theirs] = [keysAt('base'), keysAt('ours'), keysAt('theirs')];
  const contested = keys(conflicts.flatMap((conflict) => [...conflict.ours, ...conflict.theirs]));
  return (
    missing(base, ours).some((key) => !theirs.has(key) || contested.has(key)) ||
    missing(base, theirs).some((key) => contested.has(key))
  );
}

function unitsOf(file: string, kind: StateKind, text: string): Unit[] {
  const progress = readProgress(file, text);
  const spans = new Map<number, [last: number, kind: Unit['kind']]>();
  for (const node of descendants(progress.outline.root)) {
    if (node.type === 'item' || node.type === 'row') spans.set(node.first, [node.end, 'item']);
  }
  for (const item of progress.state) {
    if (isWrittenByBaton(progress, item)) spans.set(item.node.first, [item.node.end, 'state']);
  }
  if (kind === 'progress') {
    for (const entry of progress.log.entries) {
      spans.set(entry.node.first, [entry.end, entry.node.type === 'heading' ? 'entry' : 'item']);
    }
  } else {
    for (const { node } of readDecisions(file, text).items) {
      spans.set(node.first, [node.end, node.type === 'item' || node.type === 'row' ? 'item' : 'entry']);
    }
  }
  // Both sides may have added the same section heading, or different date headings.
  for (const node of descendants(progress.outline.root)) {
    if (node.type === 'heading' && !spans.has(node.first)) spans.set(node.first, [node.last, 'entry']);
  }

  const lines = splitLines(text);
  const units: Unit[] = [];
  for (let first = 0; first < lines.length;) {
    const [last, unitKind] = spans.get(first) ?? [first, /[\p{L}\p{N}]/u.test(lines[first] ?? '') ? 'other' : 'blank'];
    const own = lines.slice(first, last + 1);
    units.push({ text: own.join(''), key: own.map(mergeKey).join('\n'), kind: unitKind });
    first = last + 1;
  }
  return units;
}

function mergeUnits(ours: readonly Unit[], theirs: readonly Unit[], end: string): string | undefined {
  const [left, right] = [[...ours].reverse(), [...theirs].reverse()];
  const take = (units: Unit[], count: number): Unit[] => units.splice(units.length - count).reverse();
  const merged: Unit[] = [];
  const keysOf = (units: readonly Unit[]): string[] => units.map(({ key }) => key);
  for (const part of diffComm(keysOf(ours), keysOf(theirs))) {
    const [mine, other] = [(part.common ?? part.buffer1).length, (part.common ?? part.buffer2).length];
    const [own, added] = [take(left, mine), take(right, other).filter(({ kind }) => kind !== 'state')];
    merged.push(...own);
    if (part.common) continue;
    const titleOf = ({ key, kind }: Unit): string | undefined =>
      kind === 'item' || (kind === 'entry' && !/\d:\d\d/.test(key.slice(0, 40)))
        ? matchKey((key.split('\n')[0] ?? '').replace(/\[[ xX]\]/, ''))
        : undefined;
    const titles = new Set(own.map(titleOf));
    if ([...own, ...added].some(({ kind }) => kind === 'other')) return undefined;
    // The same title on both sides means that both changed one entry.
    if (added.map(titleOf).some((title) => title !== undefined && titles.has(title))) return undefined;
    if (added[0]?.kind === 'entry' && own.length > 0 && own.at(-1)?.kind !== 'blank') {
      merged.push({ text: end, key: '', kind: 'blank' });
    }
    merged.push(...added);
  }
  let number: number | undefined;
  const isCounted = (units: readonly Unit[]): boolean => units.some(({ text }) => /^2[.)、]/.test(text));
  return merged
    .map(({ text, kind }, index) => {
      const written =
        kind === 'item' && (isCounted(ours) || isCounted(theirs)) ? /^\d+(?=[.)、])/.exec(text)?.[0] : undefined;
      if (kind !== 'blank') number = written === undefined ? undefined : (number ?? Number(written) - 1) + 1;
      const line = written === undefined ? text : String(number) + text.slice(written.length);
      return index < merged.length - 1 && !/[\r\n]$/.test(line) ? line + end : line;
    })
    .join('');
}

export async function previewKeepBoth(project: Project, file: string, kind: StateKind): Promise<string | undefined> {
  const text = (await readStateText(project, file).catch(() => undefined))?.text ?? '';
  return findConflicts(text).length === 0
    ? undefined
    : mergeAdditions(file, kind, text, project.repo && (await conflictStages(project.repo, file)));
}

/** Does not stage the file or finish the merge. */
export function keepBoth(project: Project, file: string, kind: StateKind): Promise<void> {
  return withFilesLock(project, async () => {
    const old = await readStateText(project, file);
    const merged = await previewKeepBoth(project, file, kind);
    if (merged === undefined) {
      throw new BatonError(
        'failed',
        msg`The conflict in ${file} involves more than added entries, so nothing was changed. Resolve it manually.`,
      );
    }
    await writeStateText(project, file, old, merged);
  });
}
