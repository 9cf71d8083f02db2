// Compares the feature list with its baseline.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { CONFIG_FILE } from '../../base/config-defaults';
import { BatonError, collectProblem, type Problem } from '../../base/errors';
import { editArguments, listSome, msg, sentences, type Text } from '../../base/message';
import { realName } from '../../base/paths';
import { clip } from '../../base/text';
import { readStateText } from '../../base/text-file';
import { tryGit } from '../../git/exec';
import { resolveCommit, type Commit } from '../../git/history';
import { requireRepository, type Project } from '../../git/project';
import { cachedQuery } from '../../git/query-cache';
import { headCommit } from '../../git/refs';
import { realPathInRepo, toProject, type Repository } from '../../git/repository';
import { isIgnored } from '../../git/status';
import { readRecordedVersion, recordRef, recordStamp } from '../../git/version-record';
import { setAsideAs, type Feature } from '../../notes/features/feature';
import { defaultName } from '../../notes/file-names';
import { refuseConflicts } from '../../notes/merge/conflicts';
import type { StateFiles } from '../../notes/state-files';
import { replayHistory, replaySince, type BaselineStart } from './baseline';
import { findChanges, matchEntries, type ListChange, type Violation } from './compare';
import { nextBaseline } from './next-baseline';
import { findCorrections, type EntryHistory } from './originals';
import { emptyRecord, readGuardRecord, type GuardRecord, type Retirement } from './record';
import { emptyFacts, entryHistoryOf } from './replay';
import { parseVersion, storedVersion, type ListVersion, type StoredList } from './version';
import { isWaived, waiverFor, type Waiver } from './waivers';

export interface Guard {
  /** The list, which may have been deleted. */
  file: string;
  /** The expected list, and the last commit whose list was intact. Undefined if nothing is guarded yet. */
  baseline: (StoredList & { commit: string | undefined }) | undefined;
  /** The baseline's entries and their statuses, before the work tree's changes were applied. */
  previousItems: readonly Feature[];
  /** Git ignores the list, so the baseline is a version in Baton's own record. */
  isRecorded: boolean;
  violations: Violation[];
  /** The violations, with their entries. */
  changes: ListChange[];
  /** Changes that a person has accepted, but that no commit on this branch records yet. */
  pendingWaivers: Waiver[];
  history: EntryHistory;
  /** Proposals that wait for a person's decision. */
  retirements: (Retirement & { line: number })[];
  /** Why the list cannot be compared. */
  damage: Problem | undefined;
}

/**
 * Undefined if there is nothing to guard: no repository, or no list that Baton manages. `recent` are the repository's
 * latest commits, if the caller has just read them.
 */
export async function readGuard(
  project: Project,
  state: StateFiles,
  since?: BaselineStart,
  recent?: Commit[],
): Promise<Guard | undefined> {
  const { repo } = project;
  if (!repo) return undefined;
  // Another tool's list is not guarded, but a Baton list that it has replaced still is.
  const { file: inUse, owner } = state.sources.features;
  const [current, listed] = owner ? [] : [inUse, state.features?.items];
  const record = since && since.then !== 'commits' ? emptyRecord() : await readGuardRecord(repo);
  const found =
    (since ? undefined : await recordedBaseline(project, repo, current, listed, record)) ??
    (await committedBaseline(project, repo, current, record, since, recent));
  const { file, isRecorded, history } = found;
  if (current === undefined && !found.baseline?.items.length && found.draft === undefined) return undefined;

  const problems: Problem[] = [];
  const items = listed ?? (await collectProblem(problems, () => readVersion(project, file)))?.items;
  const { baseline, changes, waived } = await compareWorkTree(project, found, items);
  if (current === undefined && changes.length + waived.length + found.pendingWaivers.length === 0) return undefined;
  const retirements = record.retirements.flatMap((proposal) => {
    const entry = proposedIn(items ?? [], proposal);
    const isDone = entry && setAsideAs(entry) === proposal.status && !changes.some(({ now }) => now?.id === entry.id);
    return entry && !isDone ? [{ ...proposal, feature: entry.id, line: entry.line }] : [];
  });
  return {
    file,
    baseline,
    previousItems: found.baseline?.items ?? [],
    isRecorded,
    violations: changes.map(({ violation }) => violation),
    changes,
    pendingWaivers: [...found.pendingWaivers, ...waived],
    history,
    retirements,
    damage: problems[0],
  };
}

/** Finds the entry by title first, because an id that is a position may have changed since the proposal. */
export function proposedIn<T extends Feature>(items: readonly T[], { feature, title }: Retirement): T | undefined {
  const named = items.filter((entry) => entry.title === title);
  return named.length === 1 ? named[0] : named.find(({ id }) => id === feature);
}

interface Found extends Pick<Guard, 'file' | 'baseline' | 'isRecorded' | 'history'> {
  pendingWaivers: Waiver[];
  /** The list as it was when Baton was set up, if that version is not committed yet. */
  draft?: string;
}

/** Treats the work tree as one more commit. */
async function compareWorkTree(
  project: Project,
  { file, baseline, history, draft }: Found,
  items: readonly Feature[] | undefined,
): Promise<Pick<Guard, 'baseline' | 'changes'> & { waived: Waiver[] }> {
  const unchanged = { baseline, changes: [], waived: [] };
  if (!items) return unchanged;
  const before = baseline?.items ?? [];
  // Parsing both texts again is slow for a long list, and is needed only to undo a change.
  const differences = findChanges(before, items).length + findCorrections(before, items, history).length;
  if (draft === undefined && differences === 0) return unchanged;

  const now = await collectProblem([], () => readVersion(project, file));
  if (!now) return unchanged;
  const olds = [baseline?.text, draft].flatMap((text) => (text === undefined ? [] : parseVersion(file, text)));
  const { baseline: next, waived } = nextBaseline(olds, now, history);
  const { text } = next;
  const changes = findChanges(next.items, now.items).filter((change) => !isWaived(history.waivers, waiverFor(change)));
  const bytes = text === baseline?.text ? baseline.bytes : undefined;
  return {
    baseline:
      changes.length + waived.length === 0
        ? baseline
        : { bytes, text, items: next.items, isList: true, commit: baseline?.commit },
    changes,
    waived: waived.map(waiverFor),
  };
}

async function committedBaseline(
  project: Project,
  repo: Repository,
  current: string | undefined,
  record: GuardRecord,
  since?: BaselineStart,
  recent?: Commit[],
): Promise<Found> {
  const head = recent ? recent[0]?.id : await headCommit(repo);
  // The history is not read in a folder that has never used Baton.
  const isUnrelated =
    current === undefined &&
    !record.arrival &&
    !existsSync(path.join(project.root, CONFIG_FILE)) &&
    recent?.every(({ trailers }) => trailers.Checkpoint === undefined);
  const start = since ?? (isUnrelated && head !== undefined ? { commit: head, then: 'nothing' as const } : undefined);
  const replayed =
    head === undefined
      ? undefined
      : await (start
          ? replaySince(project, repo, head, current, record, start)
          : replayHistory(project, repo, head, current, record));
  const { state, facts = emptyFacts() } = replayed ?? {};
  const last = state?.file?.startsWith(repo.prefix) ? toProject(repo, state.file) : undefined;
  const stored = replayed && (await replayed.texts.stored(replayed.state.baseline, 'baseline'));
  const draft = since || facts.isDraftTaken ? undefined : record.arrival?.draft;
  return {
    file: current ?? last ?? defaultName('features'),
    baseline: stored?.isList ? { ...stored, commit: since?.commit ?? state?.lastGood ?? head } : undefined,
    isRecorded: false,
    pendingWaivers: state?.untold ?? [],
    history: entryHistoryOf({ facts, record }, existsSync(path.join(repo.gitDir, 'MERGE_HEAD'))),
    draft: (draft?.committed ?? '') === (state?.blob ?? '') ? draft?.text : undefined,
  };
}

/** The baseline from Baton's record, for a list that git ignores or a private list that git can now see. */
async function recordedBaseline(
  project: Project,
  repo: Repository,
  current: string | undefined,
  items: readonly Feature[] | undefined,
  record: GuardRecord,
): Promise<Found | undefined> {
  const isRecorded = async (name: string): Promise<boolean> => isIgnored(repo, await realName(project.root, name));
  const isSeen = current !== undefined && !(await isRecorded(current));
  if (isSeen && !project.isPrivate) return undefined;
  const version = await cachedQuery(repo, 'accepted version', recordStamp(repo, 'accepted'), () =>
    readRecordedVersion(repo, recordRef(repo, 'accepted')),
  );
  const former = version?.trailers.Accepted;
  const file = current ?? former;
  if (file === undefined || (isSeen && !version)) return undefined;
  if (current === undefined && !project.isPrivate && !(await isRecorded(file))) return undefined;
  // Until the record has a baseline, a list that was once committed is compared with its commits.
  if (!version) return { ...(await committedBaseline(project, repo, file, record)), isRecorded: true };
  const history = entryHistoryOf({ facts: emptyFacts(), record }, false);
  const found = { file, isRecorded: true, pendingWaivers: [], history };
  for (const name of new Set([former ?? file, file])) {
    const object = `${version.id}:${await realPathInRepo(repo, project.root, name)}`;
    const stored = await storedVersion(project, repo, name, object, 'baseline');
    if (!stored?.isList) continue;
    // A branch may track an unrelated list with the same name as the private list.
    const isForeign = isSeen && name === file && items?.length && matchEntries(stored.items, items).size === 0;
    return isForeign ? undefined : { ...found, baseline: { ...stored, commit: version.id } };
  }
  return { ...found, baseline: undefined };
}

/** A file that is absent, empty or without a list has no entries. */
export async function readVersion(project: Project, file: string): Promise<ListVersion> {
  const text = (await readStateText(project, file))?.text ?? '';
  refuseConflicts(file, text);
  return parseVersion(file, text);
}

/** For CI: where this branch left `ref`. */
export async function baselineSince(project: Project, ref: string): Promise<BaselineStart> {
  const repo = requireRepository(project);
  const commit = await resolveCommit(repo, ref);
  const fork = commit && (await tryGit(['merge-base', commit, 'HEAD'], { cwd: repo.top }));
  if (!fork) {
    throw new BatonError(
      'usage',
      msg`“${ref}” is not a commit that shares history with this branch. In CI, fetch the full history first.`,
    );
  }
  return { commit: fork, then: 'trailers' };
}

export function isClean({ violations, damage }: Guard): boolean {
  return violations.length === 0 && !damage;
}

/** One line, with the remedy. Undefined if there is no violation, and nothing is proposed. */
export function describeViolations({ file, violations: [first, ...others], retirements }: Guard): Text | undefined {
  const proposed = retirements.map(({ feature }) => clip(feature, 40));
  const text = sentences(
    first && msg`Guard (${clip(file, 80)}): ${editArguments(first.message, (plain) => clip(plain, 90))}`,
    others.length === 1 && msg`There is 1 more violation.`,
    others.length > 1 && msg`There are ${others.length} more violations.`,
    first && msg`\`baton guard --repair\` restores the entries; only the user can accept the change.`,
    proposed.length > 0 && msg`Proposed for retirement, until the user decides: ${listSome(proposed, 5)}.`,
  );
  return text || undefined;
}

/** The `features` that were already passing in the guard's baseline. */
export function passingInBaseline(guard: Guard | undefined, features: readonly Feature[]): Set<Feature> {
  const pairs = [...matchEntries<Feature>(guard?.previousItems ?? [], features)];
  return new Set(pairs.filter(([old]) => old.passes).map(([, now]) => now));
}
