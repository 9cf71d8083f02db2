// What a check's result means, and how to say it.
import { listSome, plural } from '../base/text';
import type { CheckRecord } from '../journal/check-records';

export function newFailures({ failures, accepted }: CheckRecord): string[] {
  const old = new Set(accepted);
  return failures.filter((name) => !old.has(name));
}

/** It passed, or every failure is one that the user accepted. */
export function isHealthy(check: CheckRecord): boolean {
  if (check.outcome !== 'failed') return check.outcome === 'passed';
  const allNamed = check.failures.length > 0 && check.failures.length >= (check.tests?.failed ?? 0);
  // Another exit code means that something besides those tests has failed, such as a linter.
  return (
    allNamed && check.reason === null && check.exitCode === check.acceptedExitCode && newFailures(check).length === 0
  );
}

/** There are failures to accept, or the accepted ones hold again once the user agrees that fewer tests run. */
export function canAccept(check: CheckRecord): boolean {
  const { failures, extent, reason, exitCode } = check;
  if (extent === null) return false;
  return (
    newFailures(check).length > 0 ||
    (reason !== null && extent !== undefined && (failures.length > 0 || exitCode === 0))
  );
}

/** The tests that ran; skipped ones did not. */
export function testsRun({ tests }: CheckRecord): number {
  return tests ? tests.passed + tests.failed : 0;
}

/** "failed (red), 42 of 43 pass. New failure: test_x." `label` words a new failure. */
export function describeCheck(check: CheckRecord, namesShown = 5, label = (name: string) => name): string {
  const note = check.missingReport === undefined ? '' : ` It wrote no report at ${check.missingReport}.`;
  return describeResult(check, namesShown, label) + note;
}

function describeResult(check: CheckRecord, namesShown: number, label: (name: string) => string): string {
  const { outcome, reason, exitCode, tests, failures } = check;
  if (outcome === 'not-run') return `not run (${reason ?? 'no reason recorded'}).`;
  const counts =
    tests && testsRun(check) > 0
      ? `${tests.passed} of ${testsRun(check)} pass${tests.skipped > 0 ? `, ${tests.skipped} skipped` : ''}`
      : undefined;
  if (outcome === 'passed') return counts ? `passed, ${counts}.` : 'exit 0, no tests seen.';

  const fresh = newFailures(check).map(label);
  const old = failures.length - fresh.length;
  const details = [reason, counts, reason === null && !tests?.failed ? `exit ${exitCode ?? 'unknown'}` : null]
    .filter(Boolean)
    .join(', ');
  return [
    `failed (red), ${details}.`,
    fresh.length > 0 && `New ${fresh.length === 1 ? 'failure' : 'failures'}: ${listSome(fresh, namesShown)}.`,
    old > 0 &&
      `${plural(old, 'old failure')} accepted${isHealthy(check) ? ', none new' : fresh.length === 0 && reason === null ? `, but something else fails too (exit ${exitCode ?? 'unknown'})` : ''}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** In a word, as the `Baton-Check` trailer has it. */
export function checkResult(check: CheckRecord | undefined): string {
  if (!check || check.outcome === 'not-run') return 'not-run';
  if (testsRun(check) > 0) return `${check.outcome} ${check.tests?.passed ?? 0}/${testsRun(check)}`;
  return check.outcome === 'passed' ? 'no-tests' : 'failed';
}
