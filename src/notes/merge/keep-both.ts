// Merges state files in which git has left conflict markers, as the merge driver would have.
import { decodeLossy, encodingOf } from '../../base/encoding';
import { BatonError, collectProblem } from '../../base/errors';
import { listSome, msg, type Text } from '../../base/message';
import { realName } from '../../base/paths';
import { linesOf } from '../../base/text';
import { readStateText, writeStateText } from '../../base/text-file';
import { withFilesLock, type Project } from '../../git/project';
import { fromProject } from '../../git/repository';
import { readMergeBase } from '../../git/status';
import { readStateFiles, type StateFiles } from '../state-files';
import { findConflicts, versionIn } from './conflicts';
import { describeRenumbered, markersOf, mergeStateFile, type MergeKind, type MergeResult } from './merge';
import { mergedFiles } from './merged-files';
import { newerSide } from './newer-side';
import { SIDES } from './versions';

/** A file with conflict markers. `merged` is undefined if Baton can resolve none of them. */
export interface ConflictedFile {
  file: string;
  merged: MergeResult | undefined;
}

export async function readConflictedFiles(project: Project, state: StateFiles): Promise<ConflictedFile[]> {
  const kinds = mergedFiles(state);
  const damaged = state.problems.filter(({ severity }) => severity === 'error').map(({ file }) => file);
  // No reader reports on an archive.
  const archives = damaged.length > 0 ? [...kinds].flatMap(([file, kind]) => (kind === 'archive' ? file : [])) : [];
  const files = [...new Set([...damaged, ...archives])].map(async (file) => {
    const text = (await collectProblem([], () => readStateText(project, file)))?.text ?? '';
    const kind = kinds.get(file);
    return findConflicts(text).length === 0
      ? []
      : { file, merged: kind && (await mergeMarked(project, file, kind, text)) };
  });
  return (await Promise.all(files)).flat();
}

/** The sides are rebuilt from the markers, not taken from git, so that the user's edits since the merge stay. */
async function mergeMarked(
  { repo, root, config }: Project,
  file: string,
  kind: MergeKind,
  text: string,
): Promise<MergeResult | undefined> {
  const conflicts = findConflicts(text);
  const [first] = conflicts;
  if (!first || conflicts.some((conflict) => conflict.first === conflict.last)) return undefined;
  const real = await realName(root, file);
  const stage = repo && (await readMergeBase(repo, real));
  const hasBase = kind !== 'features' || conflicts.every(({ base }) => base);
  const texts = {
    base: stage
      ? await decodeLossy(stage, encodingOf(config.encoding, file))
      : hasBase
        ? versionIn(text, conflicts, 'base')
        : '',
    ours: versionIn(text, conflicts, 'ours'),
    theirs: versionIn(text, conflicts, 'theirs'),
  };
  const lines = linesOf(text);
  const [open = '', close = ''] = [lines[first.first], lines[first.last]];
  try {
    const newer =
      kind === 'progress' ? await newerSide(repo?.top, repo ? fromProject(repo, real) : file, texts) : undefined;
    const merged = mergeStateFile(file, kind, texts, { newer, markers: [open, markersOf()[1], close] });
    const left = findConflicts(merged.text);
    const isUnchanged = SIDES.every((side) => versionIn(merged.text, left, side) === texts[side]);
    return merged.hasConflicts && isUnchanged ? undefined : merged;
  } catch (error) {
    if (error instanceof BatonError) return undefined;
    throw error;
  }
}

export interface KeptBoth {
  /** The files that have no conflict now. */
  resolved: string[];
  /** The files that still have one. */
  left: string[];
  renumbered: Text[];
}

/** Does not stage the files or finish the merge. */
export function keepBoth(project: Project, only?: string): Promise<KeptBoth> {
  return withFilesLock(project, async () => {
    const all = await readConflictedFiles(project, await readStateFiles(project));
    const files = all.filter(({ file }) => file === (only ?? file));
    if (files.length === 0) throw new BatonError('failed', msg`No state file has a merge conflict.`);
    for (const { file, merged } of files) {
      if (merged) await writeStateText(project, file, await readStateText(project, file), merged.text);
    }
    const names = (isResolved: boolean): string[] =>
      files.filter(({ merged }) => (merged?.hasConflicts === false) === isResolved).map(({ file }) => file);
    const renumbered = files.flatMap(
      ({ file, merged }) => merged?.renumbered.map((one) => describeRenumbered(file, one)) ?? [],
    );
    return { resolved: names(true), left: names(false), renumbered };
  });
}

export function describeLeft(files: readonly string[]): Text {
  return msg`A conflict is left in ${listSome(files, 10)}. Resolve it manually.`;
}
