// Interprets, describes and looks up the check's results. A result stays valid whenever its code is checked out again.
import { commaList, listSome, msg, plural, sentences, type Text } from '../base/message';
import type { JournalEvent } from '../journal/events';
import type { CheckRecord } from '../journal/evidence-records';
import type { Journal } from '../journal/journal';
import { countRun } from './results/results';

export function newFailures({ failures, accepted }: CheckRecord): string[] {
  const old = new Set(accepted);
  return failures.filter((name) => !old.has(name));
}

/** Whether the check passed, or the user has accepted all of its failures. */
export function isHealthy(check: CheckRecord): boolean {
  if (check.outcome !== 'failed') return check.outcome === 'passed';
  const allNamed = check.failures.length > 0 && check.failures.length >= (check.tests?.failed ?? 0);
  // Another exit code means that something besides those tests has failed, such as a linter.
  return (
    allNamed && check.reason === null && check.exitCode === check.acceptedExitCode && newFailures(check).length === 0
  );
}

/** Whether there are new failures to accept, or a lower number of tests for the user to confirm. */
export function canAccept(check: CheckRecord): boolean {
  const { failures, extent, reason, exitCode } = check;
  if (extent === null) return false;
  return (
    newFailures(check).length > 0 ||
    (reason !== null && extent !== undefined && (failures.length > 0 || exitCode === 0))
  );
}

export function testsRun({ tests }: CheckRecord): number {
  return countRun(tests);
}

/** "failed (red), 42 of 43 pass. New failure: test_x." `label` formats the name of a new failure. */
export function describeCheck(check: CheckRecord, namesShown = 5, label = (name: string): Text => name): Text {
  const fresh = check.outcome === 'failed' ? newFailures(check).map(label) : [];
  const names = listSome(fresh, namesShown);
  return sentences(
    describeOutcome(check),
    fresh.length > 0 && (fresh.length === 1 ? msg`New failure: ${names}.` : msg`New failures: ${names}.`),
    check.outcome === 'failed' && describeAccepted(check, fresh.length),
    check.missingReport !== undefined && msg`It wrote no report at ${check.missingReport}.`,
  );
}

function describeOutcome({ outcome, reason, exitCode, tests }: CheckRecord): Text {
  if (outcome === 'not-run') {
    return reason === 'cancelled' ? msg`not run (cancelled).` : msg`not run (${reason ?? msg`no reason recorded`}).`;
  }
  const ran = countRun(tests);
  const skipped = tests && tests.skipped > 0 && msg`${tests.skipped} skipped`;
  const counts = tests && ran > 0 && commaList([msg`${tests.passed} of ${ran} pass`, skipped]);
  if (outcome === 'passed') return counts ? msg`passed, ${counts}.` : msg`exit 0, no tests seen.`;
  const exit = reason === null && !tests?.failed && describeExit(exitCode);
  return msg`failed (red), ${commaList([reason, counts, exit])}.`;
}

function describeAccepted(check: CheckRecord, newCount: number): Text | undefined {
  if (check.failures.length === newCount) return undefined;
  const old = plural(check.failures.length - newCount, 'old failure');
  if (isHealthy(check)) return msg`${old} accepted, none new.`;
  if (newCount > 0 || check.reason !== null) return msg`${old} accepted.`;
  return msg`${old} accepted, but something else fails too (${describeExit(check.exitCode)}).`;
}

export function describeExit(exitCode: number | null): Text {
  return msg`exit ${exitCode ?? msg`unknown`}`;
}

/** The value of the `Baton-Check` trailer. */
export function checkResult(check: CheckRecord | undefined): string {
  if (!check || check.outcome === 'not-run') return 'not-run';
  if (testsRun(check) > 0) return `${check.outcome} ${check.tests?.passed ?? 0}/${testsRun(check)}`;
  return check.outcome === 'passed' ? 'no-tests' : 'failed';
}

type CheckEvent = JournalEvent<'check'>;

/** A branch keeps its result when another branch is checked on the same code. */
export function checkKey({ fingerprint, branch }: CheckRecord): string {
  return `${fingerprint ?? ''} ${branch ?? ''}`;
}

/** The result for this code from any branch, or else the branch's latest. Never another branch's last failure. */
export function checkFor(
  journal: Journal | undefined,
  code: string | null,
  branch: string | null,
): CheckEvent | undefined {
  const all = journal?.all('check') ?? [];
  const [latest] = all;
  return (
    all.find(({ data }) => code !== null && data.fingerprint === code) ??
    lastOnBranch(all, branch) ??
    (latest && isHealthy(latest.data) ? latest : undefined)
  );
}

/** The check whose accepted failures apply: the branch's latest, unless failures were accepted elsewhere since. */
export function acceptedIn(journal: Journal, branch: string | null): CheckRecord | undefined {
  const all = journal.all('check');
  const own = lastOnBranch(all, branch);
  const newer = all.find(({ data }) => (data.baseline?.since ?? '') > (own?.time ?? ''));
  return (own ? (newer ?? own) : all[0])?.data;
}

function lastOnBranch(all: readonly CheckEvent[], branch: string | null): CheckEvent | undefined {
  return all.find(({ data }) => data.branch === undefined || data.branch === branch);
}

export function checkJson(check: CheckRecord): object {
  const { command, outcome, reason, exitCode, durationMs, tests, failures, accepted } = check;
  const result = { command, outcome, reason, exitCode, durationMs, tests, failures };
  return { ...result, newFailures: newFailures(check), accepted, summary: describeCheck(check) };
}
