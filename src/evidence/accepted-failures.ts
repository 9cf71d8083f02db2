// Compares a run's failures with the old failures that the user has accepted.
import { listSome, msg, plural, type Text } from '../base/message';
import { maskSecrets } from '../base/secrets';
import { clip, oneLine } from '../base/text';
import { shortHash } from '../git/repository';
import type { CheckBaseline, CheckRecord } from '../journal/evidence-records';
import type { TestFailure } from './results/results';
import { withoutPosition } from './results/runners';
import type { TestRun } from './run-tests';

const KEPT_FAILURES = 2000;
const NAME_BYTES = 300;

type Compared = Pick<
  CheckRecord,
  'outcome' | 'reason' | 'failures' | 'failureIds' | 'accepted' | 'acceptedExitCode' | 'baseline'
>;

interface Accepted {
  name: string;
  /** Version 0.1.0 identified a test only by its name. */
  id: string | undefined;
}

/** `expected` is the number of tests that must run. It defaults to what the previous check requires. */
export function compareWithAccepted(
  run: TestRun,
  previous: CheckRecord | undefined,
  root: string,
  expected = previous && expectedExtent(previous),
): Compared {
  const old = (previous?.accepted ?? []).map((name, index) => ({
    name,
    id: previous?.baseline?.ids[index] || undefined,
  }));
  const unmatched = new Set<Accepted>(old);
  const names = new Set(old.map(({ name }) => name));
  const failing = run.outcome === 'passed' ? [] : run.failures.slice(0, KEPT_FAILURES);
  const titles = failing.map(({ title }) => title);
  const named = failing.map((failure) => {
    const ids = [idOf(failure), idOf({ ...failure, file: '' })];
    const match = [...unmatched].find(({ id, name }) => (id ? ids.includes(id) : isNameOf(name, failure, root)));
    if (match) unmatched.delete(match);
    const isAmbiguous =
      names.has(shown(failure.title)) || titles.indexOf(failure.title) !== titles.lastIndexOf(failure.title);
    const name = match?.id
      ? match.name
      : nameOf(failure, (isAmbiguous && !match) || run.reports?.results !== undefined, names, match);
    names.add(name);
    return { name, id: idOf(failure), isOld: match !== undefined, isSuite: failure.isSuite };
  });

  const fresh = named.filter(({ isOld }) => !isOld);
  const lost = (expected ?? 0) - run.extent;
  // Deleting the failing tests is allowed, but a pass is suspect if other tests disappeared too.
  const needsProof = run.outcome === 'failed' || (run.outcome === 'passed' && lost > old.length);
  const doubt = old.length > 0 && needsProof ? whyIncomplete(run, fresh, lost, expected ?? 0) : null;
  const outcome = doubt === null ? run.outcome : 'failed';
  // A fixed test is no longer accepted, but only a complete run shows that it was fixed.
  const isComplete = outcome === 'passed' || (run.reason === null && doubt === null && run.extent > 0 && lost <= 0);
  const kept = [...named.filter(({ isOld }) => isOld), ...(isComplete ? [] : unmatched)];
  const baseline: CheckBaseline = {
    ids: kept.map(({ id }) => id ?? ''),
    extent: isComplete && fresh.length === 0 ? run.extent : (expected ?? 0),
    since: previous?.baseline?.since ?? '',
  };
  // Some runners exit with the number of failures, so fixing a test may change the exit code.
  const followsCount =
    kept.length < old.length && previous?.acceptedExitCode === old.length && run.exitCode === named.length;
  return {
    outcome,
    reason: run.reason ?? doubt,
    failures: named.map(({ name }) => name),
    failureIds: named.map(({ id }) => id),
    accepted: kept.map(({ name }) => name),
    acceptedExitCode: kept.length === 0 ? null : followsCount ? kept.length : (previous?.acceptedExitCode ?? null),
    baseline: kept.length > 0 ? baseline : undefined,
  };
}

/** How many tests later checks must run to show that the accepted failures are the only ones. */
export function expectedExtent({ baseline, tests, failures }: CheckRecord): number {
  return baseline?.extent ?? (tests ? tests.passed + Math.min(tests.failed, failures.length) : 0);
}

/** Accepted failures make the exit code useless, so the run must show that everything else was tested. */
function whyIncomplete(
  run: TestRun,
  fresh: readonly { name: string; isSuite?: boolean }[],
  lost: number,
  expected: number,
): Text | null {
  const suites = fresh.filter(({ isSuite }) => isSuite).map(({ name }) => name);
  if (suites.length > 0) return msg`the tests of ${listSome(suites, 3)} did not run`;
  if (fresh.length > 0 || (run.outcome === 'failed' && run.failures.length === 0)) return null;
  if (lost > 0) {
    return run.tests ? msg`${lost} of ${plural(expected, 'test')} no longer ran` : msg`fewer tests ran than before`;
  }
  if (run.unreached !== undefined) return msg`it stopped before \`${shown(run.unreached)}\``;
  return showsWhatRan(run) ? null : msg`nothing shows that the other tests ran`;
}

/** If every failure is a file that did not load, a count of zero is reliable too. */
export function showsWhatRan({ reason, unreached, extent, failures }: TestRun): boolean {
  return reason === null && unreached === undefined && (extent > 0 || failures.every(({ isSuite }) => isSuite));
}

function idOf({ file, title }: TestFailure): string {
  return shortHash(`${file}\0${title}`);
}

function shown(text: string): string {
  return clip(oneLine(maskSecrets(text)), NAME_BYTES);
}

/** Returns a name that no other failure has. */
function nameOf(
  { file, title }: TestFailure,
  withFile: boolean,
  taken: ReadonlySet<string>,
  own: Accepted | undefined,
): string {
  const name = shown(withFile && file && !title.includes(file) ? `${file} > ${title}` : title);
  let unique = name;
  for (let count = 2; taken.has(unique) && unique !== own?.name; count++) unique = `${name} (${count})`;
  return unique;
}

/** Version 0.1.0 kept positions and whole paths, numbered equal titles, and cut pytest's at the first dash. */
function isNameOf(stored: string, { title }: TestFailure, root: string): boolean {
  const name = withoutPosition(stored).replace(`${root}/`, '').replace(/^\.\//, '');
  const titles = [shown(title), /\.py::/.test(title) && shown(title.split(' - ')[0] ?? '')];
  return titles.includes(name) || titles.includes(name.replace(/ \(\d+\)$| - should panic$/, ''));
}
