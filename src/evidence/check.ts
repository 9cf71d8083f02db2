// Runs the project's check, and records the result with the code that it ran on.
import { CONFIG_FILE } from '../base/config-defaults';
import { BatonError } from '../base/errors';
import { msg, type Text } from '../base/message';
import type { ShellControls } from '../base/shell';
import { requireValidConfig, type Project } from '../git/project';
import type { CheckRecord } from '../journal/evidence-records';
import { appendEvent, openJournalForWriting, type Journal } from '../journal/journal';
import { compareWithAccepted, expectedExtent, showsWhatRan } from './accepted-failures';
import { prepareOwnReport, reportPatterns } from './check-report';
import { acceptedIn, canAccept, checkFor, checkKey, checkResult, isHealthy } from './check-result';
import { checkedOut, testedCode } from './fingerprint';
import { runTests, writeTestLog } from './run-tests';
import { autoSnapshot } from './snapshots';

const NO_CHECK = msg`no check is set; add "check" to ${CONFIG_FILE}`;

export function notRun(command: string | undefined, reason: Text): CheckRecord {
  return {
    command: command ?? null,
    outcome: 'not-run',
    reason,
    exitCode: null,
    durationMs: 0,
    tests: null,
    failures: [],
    accepted: [],
    acceptedExitCode: null,
    fingerprint: null,
    snapshot: null,
    log: null,
  };
}

export async function runCheck(project: Project, options: ShellControls = {}): Promise<CheckRecord> {
  requireValidConfig(project);
  const { check: command, checkTimeoutMinutes } = project.config;
  if (command === undefined) return notRun(command, NO_CHECK);
  const journal = await openJournalForWriting(project);
  await prepareOwnReport(project);
  // Taken first: an edit made while the check runs has not been checked.
  const snapshot = await autoSnapshot(project, msg`Before a check`);
  const { code, branch } = await checkedOut(project);
  const timeoutMs = checkTimeoutMinutes * 60_000;
  const run = await runTests(command, { ...options, cwd: project.root, timeoutMs, reports: reportPatterns(project) });
  // A cancelled check says nothing about the code, so the last real result stays on record.
  if (run.ending === 'cancelled') return notRun(command, 'cancelled');

  const { fingerprint, moved } = await testedCode(project, code, command, run.reports?.files);
  // Code that was healthy before does not have to run the tests that were added later.
  const earlier = journal
    .all('check')
    .find(({ data }) => code !== null && data.fingerprint === code && isHealthy(data));
  const expected = earlier && expectedExtent(earlier.data);
  const compared = compareWithAccepted(run, acceptedIn(journal, branch), project.root, expected);
  const check: CheckRecord = {
    command,
    ...compared,
    exitCode: run.exitCode,
    durationMs: run.durationMs,
    tests: run.tests,
    extent: showsWhatRan(run) ? run.extent : null,
    missingReport: run.reason === null ? run.reports?.missing : undefined,
    fingerprint,
    branch,
    snapshot: snapshot?.id ?? null,
    log: await writeTestLog(project, run, compared),
  };
  return record(project, check, moved.length > 0 ? null : (snapshot?.fingerprint ?? fingerprint));
}

/** The check that the status shows. */
export async function shownCheck(project: Project, journal: Journal): Promise<CheckRecord | undefined> {
  const { code, branch } = await checkedOut(project);
  return checkFor(journal, code, branch)?.data;
}

/** Accepts a check's failing tests as old, so that only others count as new. Defaults to the check in the status. */
export async function acceptFailures(project: Project, given?: CheckRecord): Promise<CheckRecord> {
  const journal = await openJournalForWriting(project);
  const last = given ?? (await shownCheck(project, journal));
  if (last?.outcome === 'passed') return last;
  if (!last || (last.failures.length === 0 && !canAccept(last))) {
    throw new BatonError(
      'failed',
      msg`The check did not name any failing test, so there is nothing to accept. Baton needs test names to recognise new failures.`,
    );
  }
  if (last.extent === null || (last.extent === undefined && last.reason !== null)) {
    throw new BatonError(
      'failed',
      msg`Nothing was accepted, because the check does not show that the other tests ran. Use a command that runs and counts all tests, even after a failure. In a chain with &&, put the tests last.`,
    );
  }
  const baseline = {
    ids: last.failureIds ?? [],
    extent: last.extent ?? expectedExtent(last),
    since: new Date().toISOString(),
  };
  const verdict = journal.all('verdict').find(({ data }) => data.snapshot === last.snapshot);
  const accepted = { ...last, reason: null, accepted: last.failures, acceptedExitCode: last.exitCode, baseline };
  const passed = { ...accepted, outcome: 'passed', acceptedExitCode: null, baseline: undefined } as const;
  const fingerprint = last.snapshot === null ? last.fingerprint : (verdict?.key ?? null);
  return record(project, last.failures.length > 0 ? accepted : passed, fingerprint);
}

/** The verdict lets a snapshot with this `fingerprint` show the result, and lets `--last-green` find it. */
async function record(project: Project, check: CheckRecord, fingerprint: string | null): Promise<CheckRecord> {
  await appendEvent(project, 'check', check, checkKey(check));
  if (fingerprint !== null && check.outcome !== 'not-run') {
    const { snapshot, branch = null } = check;
    const verdict = { result: checkResult(check), isGreen: isHealthy(check), snapshot, branch };
    await appendEvent(project, 'verdict', verdict, fingerprint);
  }
  return check;
}
