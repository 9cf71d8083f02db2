// Drift: where the notes say one thing and the repository shows another.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { isWithin, parentsOf } from '../../base/paths';
import { plural } from '../../base/text';
import { deletedLately, isAncestor, isShallow, resolveCommit } from '../../git/history';
import type { Repository } from '../../git/repository';
import type { CheckRecord } from '../../journal/check-records';
import { countPassing, nextFeature } from '../../notes/features/feature';
import type { Progress } from '../../notes/progress/read';
import { describeCheck, isHealthy, testsRun } from '../check-summary';
import { claimsOf, correctionsOf, type Claim, type Claims } from './claims';
import { liveNotes, type Lag, type Situation } from './stale-notes';

export interface Drift {
  kind: 'stale-notes' | 'missing-commit' | 'foreign-commit' | 'missing-path' | 'test-claim' | 'all-done';
  message: string;
  remedy: string;
  file: string;
  line: number;
  /** The words in the notes that no longer hold; for stale notes, the number of commits. */
  subject: string;
}

type Finding = Omit<Drift, 'file'>;
type Evidence = Situation & { check: (CheckRecord & { current: boolean | null }) | undefined };

/** A handoff records what it found, so that is not reported again. */
export async function findDrift(evidence: Evidence, lag: Lag | undefined): Promise<Drift[]> {
  const progress = liveNotes(evidence);
  if (!progress) return [];
  const next = evidence.current.next.filter(({ file }) => file === progress.file);
  const outdated = await outdatedClaims(evidence, { ...progress, next });
  const corrections = correctionsOf(progress);
  const uncorrected = outdated.filter(({ subject }) => !corrections.includes(`\`${subject}\``));
  return lag ? [staleNotes(progress.file, lag), ...uncorrected] : uncorrected;
}

function staleNotes(file: string, { count, isMore }: Lag): Drift {
  const subject = isMore ? `${count}+` : String(count);
  return {
    kind: 'stale-notes',
    message: `The notes are ${plural(count, 'commit').replace(String(count), subject)} behind the code.`,
    remedy: 'Read those commits, then update the notes or hand off.',
    file,
    line: 1,
    subject,
  };
}

/** The statements in `progress` that no longer hold. */
export async function outdatedClaims(evidence: Evidence, progress: Progress): Promise<Drift[]> {
  const claims = claimsOf(progress);
  const { repo } = evidence.project;
  const inGit = repo && evidence.git?.head ? [commitDrift(repo, claims), pathDrift(evidence, repo, claims)] : [];
  return [...allDoneDrift(evidence, claims), ...testDrift(evidence, claims), ...(await Promise.all(inGit)).flat()].map(
    (finding) => ({ ...finding, file: progress.file }),
  );
}

function finding(kind: Drift['kind'], { text, line }: Claim, message: string, remedy: string): Finding {
  return { kind, message, remedy, line, subject: text.replaceAll('`', '') };
}

async function commitDrift(repo: Repository, { commits }: Claims): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const claim of commits) {
    const id = await resolveCommit(repo, claim.text);
    const named = `The notes name commit ${claim.text}, which`;
    if (id === undefined) {
      // A shallow clone lacks most commits, and a long number is more often a date or a count.
      if (isShallow(repo) || /^\d{8,}$/.test(claim.text)) continue;
      findings.push(
        finding('missing-commit', claim, `${named} this repository does not have.`, 'Fetch it, or correct the line.'),
      );
    } else if (!(await isAncestor(repo, id, 'HEAD'))) {
      findings.push(
        finding(
          'foreign-commit',
          claim,
          `${named} is not on this branch.`,
          'Check that you are on the right branch, or correct the line.',
        ),
      );
    }
  }
  return findings;
}

/** A path that never existed may be one that the step is to create. */
async function pathDrift({ project, git }: Evidence, repo: Repository, { paths }: Claims): Promise<Finding[]> {
  const absent = paths
    .map((claim) => ({ claim, name: path.posix.normalize(claim.text).replace(/\/$/, '') }))
    .filter(({ name }) => !/^(?:\.\.|\/)/.test(name) && !existsSync(path.join(project.root, name)));
  if (absent.length === 0) return [];
  const names = new Set(absent.map(({ name }) => name));
  const uncommitted = (git?.changes ?? []).filter(
    ({ kind, path: name }) => kind === 'deleted' && isWithin(name, names),
  );
  const deleted = [...uncommitted.map((change) => change.path), ...(await deletedLately(repo, [...names]))];
  const gone = new Set(deleted.flatMap((name) => [name, ...parentsOf(name)]));
  return absent
    .filter(({ name }) => gone.has(name))
    .map(({ claim }) =>
      finding(
        'missing-path',
        claim,
        `A next step names ${claim.text}, which the repository no longer has.`,
        'Correct the step, or drop it.',
      ),
    );
}

/** A check of older code contradicts nothing. */
function testDrift({ check }: Evidence, { tests }: Claims): Finding[] {
  if (!check || check.outcome === 'not-run' || check.current === false) return [];
  const failing = check.tests?.failed ?? 0;
  const contradicts = (claimed: number): boolean =>
    claimed === 0
      ? check.outcome === 'failed'
      : testsRun(check) > 0 && (failing > 0 || isHealthy(check)) && claimed !== failing;
  // Notes often report on several suites, or on a before and an after.
  const wrong = tests.some((claim) => claim.failing > 0 && !contradicts(claim.failing))
    ? undefined
    : tests.find((claim) => contradicts(claim.failing));
  return wrong
    ? [
        finding(
          'test-claim',
          wrong,
          `The notes say “${wrong.text}”, but the last check ${describeCheck(check, 1)}`,
          'Trust the check, and correct the line.',
        ),
      ]
    : [];
}

function allDoneDrift({ features }: Evidence, { allDone: [claim] }: Claims): Finding[] {
  const items = features?.items ?? [];
  const next = nextFeature(items);
  if (!claim || !next) return [];
  const failing = items.length - countPassing(items);
  return [
    finding(
      'all-done',
      claim,
      `The notes say “${claim.text}”, but ${plural(failing, 'feature does', 'features do')} not pass.`,
      `Go on with feature ${next.id}, and correct the line.`,
    ),
  ];
}
