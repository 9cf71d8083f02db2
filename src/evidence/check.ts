// Runs the project's check, and records what happened on which code.
import { CONFIG_FILE } from '../base/config';
import { BatonError } from '../base/errors';
import type { Watching } from '../base/shell';
import { currentBranch } from '../git/history';
import { requireValidConfig, type Project } from '../git/project';
import type { CheckRecord } from '../journal/check-records';
import { appendEvent, openJournalForWriting, type Journal } from '../journal/journal';
import { readStateFiles } from '../notes/state-files';
import { compareWithAccepted, expectedExtent, showsWhatRan } from './accepted';
import { acceptedIn, checkFor, checkKey } from './check-lookup';
import { prepareOwnReport, reportPatterns } from './check-report';
import { canAccept, checkResult, isHealthy } from './check-summary';
import { codeFingerprint, testedCode } from './code';
import { runTests } from './run-tests';
import { autoSnapshot } from './snapshots';
import { writeTestLog } from './test-log';

const NO_CHECK = `no check is set; add "check" to ${CONFIG_FILE}`;

export function notRun(command: string | undefined, reason: string): CheckRecord {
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

export async function runCheck(project: Project, options: Watching = {}): Promise<CheckRecord> {
  requireValidConfig(project);
  const { check: command, checkTimeoutMinutes } = project.config;
  if (command === undefined) return notRun(command, NO_CHECK);
  const journal = await openJournalForWriting(project);
  await prepareOwnReport(project);
  // Taken first: an edit made while the check runs has not been checked.
  const snapshot = await autoSnapshot(project, 'Before a check');
  const { code, branch } = await checkedOut(project);
  const timeoutMs = checkTimeoutMinutes * 60_000;
  const run = await runTests(command, { ...options, cwd: project.root, timeoutMs, reports: reportPatterns(project) });
  // A cancelled check says nothing about the code, so the last real result stays on record.
  if (run.ending === 'cancelled') return notRun(command, 'cancelled');

  const { fingerprint, moved } = await testedCode(project, code, command, run.reports?.files);
  // Code that was healthy before is not held to the tests that have been added since.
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

/** Takes a check's failing tests as old, so that only others are reported as new. By default it is the one shown. */
export async function acceptFailures(project: Project, given?: CheckRecord): Promise<CheckRecord> {
  const journal = await openJournalForWriting(project);
  const last = given ?? (await shownCheck(project, journal));
  if (last?.outcome === 'passed') return last;
  if (!last || (last.failures.length === 0 && !canAccept(last))) {
    throw new BatonError(
      'failed',
      'The check named no failing test, so there is nothing to accept: new failures could not be told from old ones.',
    );
  }
  if (last.extent === null || (last.extent === undefined && last.reason !== null)) {
    throw new BatonError(
      'failed',
      'Nothing was accepted, since the check does not show that the other tests ran. Use a command that runs and counts them all, also after a failure. In a chain with &&, put the tests last.',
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
  return record(
    project,
    last.failures.length > 0 ? accepted : passed,
    last.snapshot === null ? last.fingerprint : (verdict?.key ?? null),
  );
}

async function checkedOut(project: Project): Promise<{ code: string | null; branch: string | null }> {
  const [code, branch] = await Promise.all([
    readStateFiles(project).then((state) => codeFingerprint(project, state)),
    project.repo && currentBranch(project.repo),
  ]);
  return { code, branch: branch ?? null };
}

/** The verdict lets a snapshot with this `fingerprint` show the result, and be found as the last green one. */
async function record(project: Project, check: CheckRecord, fingerprint: string | null): Promise<CheckRecord> {
  await appendEvent(project, 'check', check, checkKey(check));
  if (fingerprint !== null && check.outcome !== 'not-run') {
    const { snapshot, branch = null } = check;
    const verdict = { result: checkResult(check), isGreen: isHealthy(check), snapshot, branch };
    await appendEvent(project, 'verdict', verdict, fingerprint);
  }
  return check;
}
