// Reads the feature list from past commits, following renames, and audits every commit that changed it.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { atMost, msg, plural, type Text } from '../../base/message';
import { realName } from '../../base/paths';
import { clip, localDay } from '../../base/text';
import { listPaths } from '../../git/exec';
import { isShallow, PLAIN_LOG, readCommits, shortId, type Commit } from '../../git/history';
import { requireRepository, type Project } from '../../git/project';
import { headCommit } from '../../git/refs';
import { fromProject, realPathInRepo, type Repository } from '../../git/repository';
import { isIgnored } from '../../git/status';
import { inProjectWithStore } from '../../git/store';
import { readRecord, recordRef } from '../../git/version-record';
import type { Feature } from '../../notes/features/feature';
import { namesLike } from '../../notes/file-names';
import { SHALLOW_WARNING } from './baseline';
import { findChanges, matchEntries, type Violation } from './compare';
import { readGuardRecord } from './record';
import { storedVersion } from './version';
import { isWaived, waiverFor, waiversIn } from './waivers';

/** A commit that sets this many features to passing is suspicious. */
const MANY_FLIPS = 5;
const SHOWN_PER_COMMIT = 5;

interface CommitInfo {
  commit: string;
  subject: string;
  time: string;
}

export interface Audit {
  commits: number;
  /** The clone lacks the earlier history. */
  shallow: boolean;
  /** Oldest first. */
  violations: (Violation & CommitInfo)[];
  flips: (CommitInfo & { count: number; features: string[] })[];
}

export async function auditHistory(project: Project, file: string): Promise<Audit> {
  const repo = requireRepository(project);
  const audit: Audit = { commits: 0, shallow: isShallow(repo), violations: [], flips: [] };
  const { names, commits } = await historyOfList(project, repo, file);
  // Consecutive commits need the same version, so the last few are cached.
  const known = new Map<string, readonly Feature[] | undefined>();
  const listAt = async (commit: string): Promise<readonly Feature[] | undefined> => {
    if (!known.has(commit)) known.set(commit, await readList(project, repo, file, commit, names));
    if (known.size > 8) known.delete(known.keys().next().value ?? '');
    return known.get(commit);
  };

  const { waivers: local } = await readGuardRecord(repo);
  let lastReadable: readonly Feature[] = [];
  for (const { id, parents, subject, time, trailers } of commits) {
    const earlier: (readonly Feature[])[] = [];
    for (const parent of parents) earlier.push((await listAt(parent)) ?? lastReadable);
    const now = await listAt(id);
    if (!now) continue;
    lastReadable = now;
    audit.commits++;
    const waivers = [local, Object.fromEntries(waiversIn(`Baton-Waived: ${trailers.Waived ?? ''}`) ?? [])];
    const info = { commit: id, subject, time };
    const violations = inAll(
      earlier.map((before) =>
        findChanges(before, now).flatMap((change) => (isWaived(waivers, waiverFor(change)) ? [] : change.violation)),
      ),
      ({ kind, title }) => `${kind} ${title}`,
    );
    if (trailers.Checkpoint !== 'accept') audit.violations.push(...violations.map((found) => ({ ...found, ...info })));
    const features = inAll(
      earlier.map((before) => flipped(before, now)),
      (feature) => feature,
    );
    if (features.length >= MANY_FLIPS) audit.flips.push({ ...info, count: features.length, features });
  }
  return audit;
}

function flipped(before: readonly Feature[], after: readonly Feature[]): string[] {
  return [...matchEntries(before, after)].filter(([old, now]) => now.passes && !old.passes).map(([, { id }]) => id);
}

/** A merge is responsible only for the changes that it made relative to all of its parents. */
function inAll<T>([first = [], ...others]: T[][], keyOf: (item: T) => string): T[] {
  const keys = others.map((list) => new Set(list.map(keyOf)));
  return first.filter((item) => keys.every((set) => set.has(keyOf(item))));
}

export function describeAudit(file: string, { commits, shallow, violations, flips }: Audit): Text[] {
  const flagged = new Map([...violations, ...flips].map((found) => [found.commit, found]));
  return [
    ...[...flagged.values()]
      .sort((a, b) => Date.parse(a.time) - Date.parse(b.time))
      .flatMap(({ commit, time, subject }) => {
        const messages = violations.filter((violation) => violation.commit === commit).map(({ message }) => message);
        return [
          `${shortId(commit)} ${localDay(new Date(time))} ${clip(subject, 100)}`,
          ...flips
            .filter((flip) => flip.commit === commit)
            .map(({ count }) => msg`  It set ${count} features to passing at once.`),
          ...atMost(messages, SHOWN_PER_COMMIT, '  '),
        ];
      }),
    msg`${plural(commits, 'commit')} changed ${file}: ${plural(violations.length, 'violation')}, and ${plural(flips.length, 'commit')} that set many features to passing.`,
    ...(shallow ? [SHALLOW_WARNING] : []),
  ];
}

/** The commits that changed the list, oldest first; for a list that git ignores, the versions in Baton's record. */
async function historyOfList(
  project: Project,
  repo: Repository,
  file: string,
): Promise<{ names: string[]; commits: Commit[] }> {
  const real = await realName(project.root, file);
  if (await isIgnored(repo, real)) {
    const [names, ref] = [[fromProject(repo, real)], recordRef(repo, 'latest')];
    const [all, changes] = await Promise.all([readRecord(repo, [ref]), readRecord(repo, [ref], names)]);
    // A change is recorded first and accepted in a later version, so the acceptance is copied back to the change.
    const changed = new Set(changes.map(({ id }) => id));
    const commits: Commit[] = [];
    for (const version of all.toReversed()) {
      if (changed.has(version.id)) commits.push(version);
      else if (version.trailers.Checkpoint === 'accept') {
        Object.assign(commits.at(-1)?.trailers ?? {}, version.trailers);
      }
    }
    return { names, commits };
  }
  if (!(await headCommit(repo))) return { names: [], commits: [] };
  const names = await namesOfList(project, repo, file);
  const selection = ['--full-history', '--topo-order', '--reverse', 'HEAD'];
  return { names, commits: await readCommits(repo, selection, ['--', ...names.map((name) => `:(literal)${name}`)]) };
}

/** The list's paths in the repository, newest first. The repository must have a commit. */
export async function namesOfList(project: Project, repo: Repository, file: string): Promise<string[]> {
  const name = await realPathInRepo(repo, project.root, file);
  const flags = ['-z', '--follow', '--diff-filter=R', '--name-status', '--format=', ...PLAIN_LOG];
  const fields = await listPaths(['log', ...flags, 'HEAD', '--', `:(literal)${name}`], { cwd: repo.top });
  // Git misses a rename that also rewrites the file, so usual names that no file has now are included too.
  const usual = namesLike('features', file).filter((other) => !existsSync(path.join(project.root, other)));
  const renamed = fields.filter((_, index) => index % 3 === 1);
  return [...new Set([name, ...renamed, ...usual.map((other) => fromProject(repo, other))])];
}

/** Empty if the file is absent. Undefined if it cannot be read. */
export async function readList(
  project: Project,
  repo: Repository,
  file: string,
  commit: string,
  names: readonly string[],
): Promise<readonly Feature[] | undefined> {
  const present = await listPaths(['ls-tree', '-z', '--name-only', commit, '--', ...names], inProjectWithStore(repo));
  const name = names.find((candidate) => present.includes(candidate));
  return name === undefined ? [] : (await storedVersion(project, repo, file, `${commit}:${name}`))?.items;
}
