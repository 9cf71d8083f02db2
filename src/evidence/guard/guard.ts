// Holds the feature list against its baseline.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { BatonError, collectProblem, type Problem } from '../../base/errors';
import { realName } from '../../base/paths';
import { clip, plural } from '../../base/text';
import { readTextFile } from '../../base/text-file';
import { resolveCommit, type Commit } from '../../git/history';
import { requireRepository, type Project } from '../../git/project';
import { fromProject, type Repository } from '../../git/repository';
import { ask } from '../../git/run';
import { isIgnored } from '../../git/status';
import { readRecordedVersion, recordRef } from '../../git/version-record';
import { defaultName } from '../../notes/candidates';
import { refuseConflicts } from '../../notes/conflicts';
import type { StateFiles } from '../../notes/state-files';
import { findBaseline, newestAcceptance, type Baseline } from './baseline';
import { compareLists, type Violation } from './compare';
import { parseVersion, storedVersion, type StoredVersion, type Version } from './version';

export interface Guard {
  /** The list, which may have been deleted. */
  file: string;
  /** Undefined if no commit holds a list to compare with. */
  baseline: (StoredVersion & { commit: string }) | undefined;
  /** Git ignores the list, so the baseline is a version in Baton's own record. */
  isRecorded: boolean;
  violations: Violation[];
  /** Why the list cannot be compared. */
  damage: Problem | undefined;
}

/**
 * Undefined where there is nothing to guard: without git, without a list, or with a list that another tool owns.
 * `recent` are the repository's latest commits, if the caller has just read them.
 */
export async function readGuard(
  project: Project,
  state: StateFiles,
  since?: Baseline,
  recent?: Commit[],
): Promise<Guard | undefined> {
  const { repo } = project;
  const { file: current, owner } = state.sources.features;
  if (!repo || owner) return undefined;
  const { file, baseline, isRecorded } =
    (since ? undefined : await recordedBaseline(project, repo, current)) ??
    (await committedBaseline(project, repo, current, since, recent));
  if (current === undefined && !baseline) return undefined;

  const problems: Problem[] = [];
  const items = state.features?.items ?? (await collectProblem(problems, () => readVersion(project, file)))?.items;
  return {
    file,
    baseline,
    isRecorded,
    violations: baseline && items ? compareLists(baseline.items, items) : [],
    damage: problems[0],
  };
}

type Found = Pick<Guard, 'file' | 'baseline' | 'isRecorded'>;

async function committedBaseline(
  project: Project,
  repo: Repository,
  current: string | undefined,
  since: Baseline | undefined,
  recent: Commit[] | undefined,
): Promise<Found> {
  const head = recent ? recent[0]?.id : await resolveCommit(repo, 'HEAD');
  const start = since ?? (head === undefined ? undefined : await findBaseline(repo, head, recent));
  const file = current ?? start?.file ?? defaultName('features');
  const baseline =
    start && head !== undefined
      ? ((await listAt(project, repo, start, file)) ??
        (since ? undefined : await listAt(project, repo, { commit: head, file: undefined }, file)))
      : undefined;
  return { file, baseline, isRecorded: false };
}

/** Undefined unless git ignores the list. */
async function recordedBaseline(
  project: Project,
  repo: Repository,
  current: string | undefined,
): Promise<Found | undefined> {
  const isRecorded = async (name: string): Promise<boolean> => isIgnored(repo, await realName(project.root, name));
  if (current !== undefined && !(await isRecorded(current))) return undefined;
  const version = await readRecordedVersion(repo, recordRef(repo, 'accepted'));
  const start = version && { commit: version.id, file: version.trailers.Accepted };
  const file = current ?? start?.file;
  if (file === undefined || (current === undefined && !(await isRecorded(file)))) return undefined;
  // Until the record has a baseline, a list that was committed once is held against that commit.
  const baseline = start
    ? await listAt(project, repo, start, file)
    : (await committedBaseline(project, repo, file, undefined, undefined)).baseline;
  return { file, baseline, isRecorded: true };
}

/** A file that is absent, empty or without a list has no entries. */
export async function readVersion(project: Project, file: string): Promise<Version> {
  const text = (await readTextFile(project, file))?.text ?? '';
  refuseConflicts(file, text);
  return parseVersion(file, text);
}

/** Under today's name, or under the name that it has been moved from. */
async function listAt(project: Project, repo: Repository, start: Baseline, file: string): Promise<Guard['baseline']> {
  const former = start.file !== undefined && !existsSync(path.join(project.root, start.file)) ? [start.file] : [];
  for (const name of new Set([await realName(project.root, file), ...former])) {
    const version = await storedVersion(project, repo, `${start.commit}:${fromProject(repo, name)}`, 'baseline');
    if (version?.isList) return { ...version, commit: start.commit };
  }
  return undefined;
}

/** For CI: where this branch left `ref`, or the newest acceptance by a person since. */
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
  return (await newestAcceptance(repo, ['HEAD', `^${fork}`])) ?? { ...(await findBaseline(repo, fork)), commit: fork };
}

export function isClean({ violations, damage }: Guard): boolean {
  return violations.length === 0 && !damage;
}

/** One line, with the remedy. Undefined if there is no violation. */
export function describeViolations({ file, violations: [first, ...others] }: Guard): string | undefined {
  const more =
    others.length > 0 ? ` There ${others.length === 1 ? 'is' : 'are'} ${plural(others.length, 'more violation')}.` : '';
  return (
    first &&
    `Guard (${clip(file, 80)}): ${clip(first.message, 240)}${more} \`baton guard --repair\` restores the entries; only the user can accept the change.`
  );
}
