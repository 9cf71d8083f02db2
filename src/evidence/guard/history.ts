// Audits every commit that has changed the feature list.
import { atMost, clip, localDay, plural } from '../../base/text';
import { isShallow, shortId } from '../../git/history';
import { requireRepository, type Project } from '../../git/project';
import type { Feature } from '../../notes/features/feature';
import { SHALLOW } from './baseline';
import { findChanges, type Violation } from './compare';
import { matchEntries } from './match';
import { historyOfList, readList } from './past-lists';
import { readGuardRecord } from './record';
import { isWaived, waiverFor, waiversIn } from './waivers';

/** More passes than one commit is likely to have earned. */
const MANY_FLIPS = 5;
const SHOWN_PER_COMMIT = 5;

interface Stamp {
  commit: string;
  subject: string;
  time: string;
}

export interface Audit {
  commits: number;
  /** The clone lacks the earlier history. */
  shallow: boolean;
  /** Oldest first. */
  violations: (Violation & Stamp)[];
  flips: (Stamp & { count: number; features: string[] })[];
}

export async function auditHistory(project: Project, file: string): Promise<Audit> {
  const repo = requireRepository(project);
  const audit: Audit = { commits: 0, shallow: isShallow(repo), violations: [], flips: [] };
  const { names, commits } = await historyOfList(project, repo, file);
  // Commits in a row share a version, so the last few are kept.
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
    const stamp = { commit: id, subject, time };
    const violations = inAll(
      earlier.map((before) =>
        findChanges(before, now).flatMap((change) => (isWaived(waivers, waiverFor(change)) ? [] : change.violation)),
      ),
      ({ kind, title }) => `${kind} ${title}`,
    );
    if (trailers.Checkpoint !== 'accept') audit.violations.push(...violations.map((found) => ({ ...found, ...stamp })));
    const features = inAll(
      earlier.map((before) => flipped(before, now)),
      (feature) => feature,
    );
    if (features.length >= MANY_FLIPS) audit.flips.push({ ...stamp, count: features.length, features });
  }
  return audit;
}

function flipped(before: readonly Feature[], after: readonly Feature[]): string[] {
  return [...matchEntries(before, after)].filter(([old, now]) => now.passes && !old.passes).map(([, { id }]) => id);
}

/** A merge answers only for what it did to every one of its parents. */
function inAll<T>([first = [], ...others]: T[][], keyOf: (item: T) => string): T[] {
  const keys = others.map((list) => new Set(list.map(keyOf)));
  return first.filter((item) => keys.every((set) => set.has(keyOf(item))));
}

export function describeAudit(file: string, { commits, shallow, violations, flips }: Audit): string[] {
  const stamps = new Map([...violations, ...flips].map((found) => [found.commit, found]));
  return [
    ...[...stamps.values()]
      .sort((a, b) => Date.parse(a.time) - Date.parse(b.time))
      .flatMap(({ commit, time, subject }) => {
        const own = violations.filter((violation) => violation.commit === commit);
        return [
          `${shortId(commit)} ${localDay(new Date(time))} ${clip(subject, 100)}`,
          ...flips
            .filter((flip) => flip.commit === commit)
            .map(({ count }) => `  It set ${count} features to passing at once.`),
          ...atMost(
            own.map(({ message }) => message),
            SHOWN_PER_COMMIT,
            '  ',
          ),
        ];
      }),
    `${plural(commits, 'commit')} changed ${file}: ${plural(violations.length, 'violation')}, and ${plural(flips.length, 'commit')} that set many features to passing.`,
    ...(shallow ? [SHALLOW] : []),
  ];
}
