// Sets a run's failures against those that the user has accepted as old.
import { maskSecrets } from '../base/secrets';
import { clip, listSome, oneLine, plural } from '../base/text';
import { shortHash } from '../git/repository';
import type { Baseline, CheckRecord } from '../journal/check-records';
import type { Failure } from './results/results';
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
  /** Version 0.1.0 knew a test only by its name. */
  id: string | undefined;
}

/** `expected` is how much must have run, where that is not what the previous check says. */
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
  // The failing tests may be deleted, but a run that passes because others went with them has mended nothing.
  const needsProof = run.outcome === 'failed' || (run.outcome === 'passed' && lost > old.length);
  const doubt = old.length > 0 && needsProof ? doubtAbout(run, fresh, lost, expected ?? 0) : null;
  const outcome = doubt === null ? run.outcome : 'failed';
  // A test that has been mended is no longer excused. A run that is in doubt says nothing either way.
  const ranThrough = outcome === 'passed' || (run.reason === null && doubt === null && run.extent > 0 && lost <= 0);
  const kept = [...named.filter(({ isOld }) => isOld), ...(ranThrough ? [] : unmatched)];
  const baseline: Baseline = {
    ids: kept.map(({ id }) => id ?? ''),
    extent: ranThrough && fresh.length === 0 ? run.extent : (expected ?? 0),
    since: previous?.baseline?.since ?? '',
  };
  // Some runners exit with the number of failures, so a mended test may change the code.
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

/** How much ran in a check, which later ones must reach for its accepted failures to be the only ones. */
export function expectedExtent({ baseline, tests, failures }: CheckRecord): number {
  return baseline?.extent ?? (tests ? tests.passed + Math.min(tests.failed, failures.length) : 0);
}

/** Accepted failures make the exit code useless, so the run must show that everything else was tested. */
function doubtAbout(
  run: TestRun,
  fresh: readonly { name: string; isSuite?: boolean }[],
  lost: number,
  expected: number,
): string | null {
  const suites = fresh.filter(({ isSuite }) => isSuite).map(({ name }) => name);
  if (suites.length > 0) return `the tests of ${listSome(suites, 3)} did not run`;
  if (fresh.length > 0 || (run.outcome === 'failed' && run.failures.length === 0)) return null;
  if (lost > 0) {
    return run.tests ? `${lost} of ${plural(expected, 'test')} no longer ran` : 'fewer tests ran than before';
  }
  if (run.unreached !== undefined) return `it stopped before \`${shown(run.unreached)}\``;
  return showsWhatRan(run) ? null : 'nothing shows that the other tests ran';
}

/** Where no file loads, it is known that no test ran. */
export function showsWhatRan({ reason, unreached, extent, failures }: TestRun): boolean {
  return reason === null && unreached === undefined && (extent > 0 || failures.every(({ isSuite }) => isSuite));
}

function idOf({ file, title }: Failure): string {
  return shortHash(`${file}\0${title}`);
}

function shown(text: string): string {
  return clip(oneLine(maskSecrets(text)), NAME_BYTES);
}

/** One that no other failure has. */
function nameOf(
  { file, title }: Failure,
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
function isNameOf(stored: string, { title }: Failure, root: string): boolean {
  const name = withoutPosition(stored).replace(`${root}/`, '').replace(/^\.\//, '');
  const titles = [shown(title), /\.py::/.test(title) && shown(title.split(' - ')[0] ?? '')];
  return titles.includes(name) || titles.includes(name.replace(/ \(\d+\)$| - should panic$/, ''));
}
