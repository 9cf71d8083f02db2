// Holds the feature list against its baseline.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { CONFIG_FILE } from '../../base/config';
import { BatonError, collectProblem, type Problem } from '../../base/errors';
import { realName } from '../../base/paths';
import { clip, listSome, plural } from '../../base/text';
import { readStateText } from '../../base/text-file';
import { resolveCommit, type Commit } from '../../git/history';
import { requireRepository, type Project } from '../../git/project';
import { fromProject, toProject, type Repository } from '../../git/repository';
import { ask } from '../../git/run';
import { isIgnored } from '../../git/status';
import { readRecordedVersion, recordRef } from '../../git/version-record';
import { defaultName } from '../../notes/candidates';
import { refuseConflicts } from '../../notes/conflicts';
import { setAsideAs, type Feature } from '../../notes/features/feature';
import type { StateFiles } from '../../notes/state-files';
import { replayHistory, replaySince, type Baseline } from './baseline';
import { findChanges, type Change, type Violation } from './compare';
import { findCorrections, type Knowledge } from './first-forms';
import { matchEntries } from './match';
import { emptyRecord, readGuardRecord, type GuardRecord, type Retirement } from './record';
import { emptyMemory, knowledgeOf } from './replay';
import { settle } from './settle';
import { parseVersion, storedVersion, versionOf, type StoredVersion, type Version } from './version';
import { isWaived, waiverFor, type Waiver } from './waivers';

export interface Guard {
  /** The list, which may have been deleted. */
  file: string;
  /** The list as it should be, and the last commit that had it right, if any. Undefined if nothing is promised yet. */
  baseline: (StoredVersion & { commit: string | undefined }) | undefined;
  /** The baseline's entries before the work tree was held against it, with the passes that they had. */
  promised: readonly Feature[];
  /** Git ignores the list, so the baseline is a version in Baton's own record. */
  isRecorded: boolean;
  violations: Violation[];
  /** The same, with their entries. */
  changes: Change[];
  /** What a person has accepted, and no commit on this branch says yet. */
  untold: Waiver[];
  /** What other branches, and this machine, know about the entries. */
  knowledge: Knowledge;
  /** What waits for a person's decision. */
  retirements: (Retirement & { line: number })[];
  /** Why the list cannot be compared. */
  damage: Problem | undefined;
}

/**
 * Undefined where there is nothing to guard: without git, or without a list of Baton's kind.
 * `recent` are the repository's latest commits, if the caller has just read them.
 */
export async function readGuard(
  project: Project,
  state: StateFiles,
  since?: Baseline,
  recent?: Commit[],
): Promise<Guard | undefined> {
  const { repo } = project;
  if (!repo) return undefined;
  // Another tool's list is not guarded, but one that has made way for it still is.
  const { file: inUse, owner } = state.sources.features;
  const [current, listed] = owner ? [] : [inUse, state.features?.items];
  const record = since && since.then !== 'commits' ? emptyRecord() : await readGuardRecord(repo);
  const found =
    (since ? undefined : await recordedBaseline(project, repo, current, listed, record)) ??
    (await committedBaseline(project, repo, current, record, since, recent));
  const { file, isRecorded, knowledge } = found;
  if (current === undefined && !found.baseline?.items.length && found.draft === undefined) return undefined;

  const problems: Problem[] = [];

  const items = listed ?? (await collectProblem(problems, () => readVersion(project, file)))?.items;
  const { baseline, changes, untold } = items ? await compare(project, found, items) : { ...found, changes: [] };
  if (current === undefined && changes.length + untold.length === 0) return undefined;
  const violations = changes.map(({ violation }) => violation);
  const retirements = record.retirements.flatMap((proposal) => {
    const entry = proposedIn(items ?? [], proposal);
    const isDone = entry && setAsideAs(entry) === proposal.status && !changes.some(({ now }) => now?.id === entry.id);
    return entry && !isDone ? [{ ...proposal, feature: entry.id, line: entry.line }] : [];
  });
  const promised = found.baseline?.items ?? [];
  return {
    file,
    baseline,
    promised,
    isRecorded,
    violations,
    changes,
    untold,
    knowledge,
    retirements,
    damage: problems[0],
  };
}

/** A position may have shifted since. */
export function proposedIn<T extends Feature>(items: readonly T[], { feature, title }: Retirement): T | undefined {
  const named = items.filter((entry) => entry.title === title);
  return named.length === 1 ? named[0] : named.find(({ id }) => id === feature);
}

interface Found extends Pick<Guard, 'file' | 'baseline' | 'isRecorded' | 'untold' | 'knowledge'> {
  /** The list as it stood when Baton arrived, while no commit holds that. */
  draft?: string;
}

/** The work tree is judged as one more commit would be. */
async function compare(
  project: Project,
  { file, baseline, knowledge, draft, untold }: Found,
  items: readonly Feature[],
): Promise<Pick<Guard, 'baseline' | 'changes' | 'untold'>> {
  const before = baseline?.items ?? [];
  // Only what has to be undone needs the two texts parsed again, which is slow for a long list.
  if (
    draft === undefined &&
    findChanges(before, items).length + findCorrections(before, items, knowledge).length === 0
  ) {
    return { baseline, changes: [], untold };
  }

  const now = await collectProblem([], () => readVersion(project, file));
  if (!now) return { baseline, changes: [], untold };
  const olds = [baseline?.text, draft].flatMap((text) => (text === undefined ? [] : parseVersion(file, text)));
  const { baseline: settled, waived } = settle(olds, now, knowledge);
  const { text } = settled;
  const changes = findChanges(settled.items, now.items).filter(
    (change) => !isWaived(knowledge.waivers, waiverFor(change)),
  );
  const bytes = text === baseline?.text ? baseline.bytes : undefined;
  return {
    baseline:
      changes.length + waived.length === 0
        ? baseline
        : { bytes, text, items: settled.items, isList: true, commit: baseline?.commit },
    changes,
    untold: [...untold, ...waived.map(waiverFor)],
  };
}

async function committedBaseline(
  project: Project,
  repo: Repository,
  current: string | undefined,
  record: GuardRecord,
  since?: Baseline,
  recent?: Commit[],
): Promise<Found> {
  const head = recent ? recent[0]?.id : await resolveCommit(repo, 'HEAD');
  // The history of a folder that shows no sign of Baton is left unread.
  const isStranger =
    current === undefined &&
    !record.arrival &&
    !existsSync(path.join(project.root, CONFIG_FILE)) &&
    recent?.every(({ trailers }) => trailers.Checkpoint === undefined);
  const start = since ?? (isStranger && head !== undefined ? { commit: head, then: 'nothing' as const } : undefined);
  const replayed =
    head === undefined
      ? undefined
      : await (start
          ? replaySince(project, repo, head, current, record, start)
          : replayHistory(project, repo, head, current, record));
  const { state, memory = emptyMemory() } = replayed ?? {};
  const last = state?.file?.startsWith(repo.prefix) ? toProject(repo, state.file) : undefined;
  const stored =
    replayed &&
    (await versionOf(
      repo,
      await replayed.texts.bytes(replayed.state.baseline),
      await replayed.texts.text(replayed.state.baseline),
      'baseline',
    ));
  const draft = since || memory.isDraftTaken ? undefined : record.arrival?.draft;
  return {
    file: current ?? last ?? defaultName('features'),
    baseline: stored?.isList ? { ...stored, commit: since?.commit ?? state?.lastGood ?? head } : undefined,
    isRecorded: false,
    untold: state?.untold ?? [],
    knowledge: knowledgeOf({ memory, record }, existsSync(path.join(repo.gitDir, 'MERGE_HEAD'))),
    draft: (draft?.committed ?? '') === (state?.blob ?? '') ? draft?.text : undefined,
  };
}

/** Undefined unless git ignores the list, or it is a private one that was moved or added to where git sees it. */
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
  const version = await readRecordedVersion(repo, recordRef(repo, 'accepted'));
  const former = version?.trailers.Accepted;
  const file = current ?? former;
  if (file === undefined || (isSeen && !version)) return undefined;
  if (current === undefined && !project.isPrivate && !(await isRecorded(file))) return undefined;
  // Until the record has a baseline, a list that was committed once is held against its commits.
  if (!version) return { ...(await committedBaseline(project, repo, file, record)), isRecorded: true };
  const found = {
    file,
    isRecorded: true,
    untold: [],
    knowledge: knowledgeOf({ memory: emptyMemory(), record }, false),
  };
  for (const name of new Set([former ?? file, file])) {
    const object = `${version.id}:${fromProject(repo, await realName(project.root, name))}`;
    const stored = await storedVersion(project, repo, name, object, 'baseline');
    if (!stored?.isList) continue;
    // A branch may track a list of its own under the private one's name.
    const isForeign = isSeen && name === file && items?.length && matchEntries(stored.items, items).size === 0;
    return isForeign ? undefined : { ...found, baseline: { ...stored, commit: version.id } };
  }
  return { ...found, baseline: undefined };
}

/** A file that is absent, empty or without a list has no entries. */
export async function readVersion(project: Project, file: string): Promise<Version> {
  const text = (await readStateText(project, file))?.text ?? '';
  refuseConflicts(file, text);
  return parseVersion(file, text);
}

/** For CI: where this branch left `ref`. */
export async function baselineSince(project: Project, ref: string): Promise<Baseline> {
  const repo = requireRepository(project);
  const commit = await resolveCommit(repo, ref);
  const fork = commit && (await ask(['merge-base', commit, 'HEAD'], { cwd: repo.top }));
  if (!fork) {
    throw new BatonError(
      'usage',
      `“${ref}” is no commit that this branch shares history with. In CI, fetch the whole history first.`,
    );
  }
  return { commit: fork, then: 'trailers' };
}

export function isClean({ violations, damage }: Guard): boolean {
  return violations.length === 0 && !damage;
}

/** One line, with the remedy. Undefined if there is no violation, and nothing is proposed. */
export function describeViolations({ file, violations: [first, ...others], retirements }: Guard): string | undefined {
  const more =
    others.length > 0 ? ` There ${others.length === 1 ? 'is' : 'are'} ${plural(others.length, 'more violation')}.` : '';
  const proposed = listSome(
    retirements.map(({ feature }) => clip(feature, 40)),
    5,
  );
  const sentences = [
    first &&
      `Guard (${clip(file, 80)}): ${clip(first.message, 240)}${more} \`baton guard --repair\` restores the entries; only the user can accept the change.`,
    retirements.length > 0 && `Proposed for retirement, until the user decides: ${proposed}.`,
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}
