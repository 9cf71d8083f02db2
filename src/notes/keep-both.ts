// Resolves a merge conflict in which both sides only added entries.
//
// Joining the two halves of each conflict is not enough: git leaves out the lines that both new entries share, so the
// first entry would lose its end. Each side is therefore rebuilt whole, and whole entries are merged.
import { diffComm } from 'node-diff3';
import type { StateKind } from '../base/config';
import { BatonError, FileError } from '../base/errors';
import { lineEndOf, splitLines } from '../base/text';
import { readStateText, writeStateText } from '../base/text-file';
import { withFilesLock, type Project } from '../git/project';
import { conflictStages, type Stages } from '../git/status';
import { findConflicts, type Conflict } from './conflicts';
import { readDecisions } from './decisions/read';
import { mergeFeatures } from './features/merge';
import { matchKey } from './outline/inline';
import { descendants } from './outline/node';
import { readProgress } from './progress/read';
import { isBatonsOwn } from './progress/state';

/** A run of lines that is kept or dropped as one. */
interface Unit {
  text: string;
  /** Equal for the same unit on both sides. */
  key: string;
  /** `state` is a line that every handoff rewrites. */
  kind: 'entry' | 'item' | 'state' | 'blank' | 'other';
}

/** The text with both sides' entries. Undefined if either side did more than add some. */
export function mergeAdditions(file: string, kind: StateKind, text: string, stages?: Stages): string | undefined {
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

/** Adding an entry renumbers its neighbours, and puts a comma after one. */
function lineKey(line: string): string {
  return line.trim().replace(/^\d+(?=[.)、])|,$/g, '');
}

function changesOldLines(conflicts: readonly Conflict[], stages: Stages | undefined): boolean {
  const keys = (lines: readonly string[]): Set<string> =>
    new Set(
      lines
        .map(lineKey)
        .filter(
          (key) =>
            /[\p{L}\p{N}]/u.test(key) &&
            !/^- (?:Latest commit|Test status|最新提交|[测測][试試][状狀][态態])/.test(key),
        ),
    );
  const missing = (base: Set<string>, side: Set<string>): string[] => [...base].filter((key) => !side.has(key));
  if (
    conflicts.some(
      ({ base = [], ours, theirs }) =>
        missing(keys(base), keys(ours)).length + missing(keys(base), keys(theirs)).length > 0,
    )
  ) {
    return true;
  }
  if (!stages) return false;
  const [base, ours, theirs] = [
    keys(splitLines(stages.base)),
    keys(splitLines(stages.ours)),
    keys(splitLines(stages.theirs)),
  ];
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
    if (isBatonsOwn(progress, item)) spans.set(item.node.first, [item.node.end, 'state']);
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
  // Both sides may have opened the same section, or a day of their own.
  for (const node of descendants(progress.outline.root)) {
    if (node.type === 'heading' && !spans.has(node.first)) spans.set(node.first, [node.last, 'entry']);
  }

  const lines = splitLines(text);
  const units: Unit[] = [];
  for (let first = 0; first < lines.length;) {
    const [last, unitKind] = spans.get(first) ?? [first, /[\p{L}\p{N}]/u.test(lines[first] ?? '') ? 'other' : 'blank'];
    const own = lines.slice(first, last + 1);
    units.push({ text: own.join(''), key: own.map(lineKey).join('\n'), kind: unitKind });
    first = last + 1;
  }
  return units;
}

function mergeUnits(ours: readonly Unit[], theirs: readonly Unit[], end: string): string | undefined {
  const [left, right] = [[...ours].reverse(), [...theirs].reverse()];
  const take = (units: Unit[], count: number): Unit[] => units.splice(units.length - count).reverse();
  const merged: Unit[] = [];
  for (const part of diffComm(
    ours.map(({ key }) => key),
    theirs.map(({ key }) => key),
  )) {
    const [mine, other] = [(part.common ?? part.buffer1).length, (part.common ?? part.buffer2).length];
    const [own, added] = [take(left, mine), take(right, other).filter(({ kind }) => kind !== 'state')];
    merged.push(...own);
    if (part.common) continue;
    // One title on both sides is one entry, changed twice.
    const titleOf = ({ key, kind }: Unit): string | undefined =>
      kind === 'item' || (kind === 'entry' && !/\d:\d\d/.test(key.slice(0, 40)))
        ? matchKey((key.split('\n')[0] ?? '').replace(/\[[ xX]\]/, ''))
        : undefined;
    const titles = new Set(own.map(titleOf));
    if (
      [...own, ...added].some(({ kind }) => kind === 'other') ||
      added.some((unit) => titleOf(unit) !== undefined && titles.has(titleOf(unit)))
    ) {
      return undefined;
    }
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

/** It leaves staging the file, and finishing the merge, to the user. */
export function keepBoth(project: Project, file: string, kind: StateKind): Promise<void> {
  return withFilesLock(project, async () => {
    const old = await readStateText(project, file);
    const merged = await previewKeepBoth(project, file, kind);
    if (merged === undefined) {
      throw new BatonError(
        'failed',
        `The conflict in ${file} is more than two sides adding entries, so nothing was changed. Resolve it by hand.`,
      );
    }
    await writeStateText(project, file, old, merged);
  });
}
