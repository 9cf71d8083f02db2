// Runs the project's check, and records what happened on which code.
import { CONFIG_FILE } from '../base/config';
import { BatonError } from '../base/errors';
import { maskSecrets } from '../base/secrets';
import { isCommandNotFound, runShell, type ShellResult, type Watching } from '../base/shell';
import { clip, oneLine, plural } from '../base/text';
import { currentBranch } from '../git/history';
import { requireValidConfig, type Project } from '../git/project';
import type { CheckRecord } from '../journal/check-records';
import { appendEvent, openJournalForWriting } from '../journal/journal';
import { writeLog } from '../journal/logs';
import { readStateFiles } from '../notes/state-files';
import { checkResult, isHealthy } from './check-summary';
import { codeFingerprint } from './code';
import { autoSnapshot } from './snapshots';
import { readTestOutput } from './test-output';

const KEPT_FAILURES = 2000;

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
  const previous = (await openJournalForWriting(project)).latest('check')?.data;
  // Taken first: an edit made while the check runs has not been checked.
  const snapshot = await autoSnapshot(project, 'Before a check');
  const code = snapshot?.fingerprint ?? (await codeFingerprint(project, await readStateFiles(project)));
  const result = await runShell(command, { ...options, cwd: project.root, timeoutMs: checkTimeoutMinutes * 60_000 });
  // A cancelled check says nothing about the code, so the last real result stays on record.
  if (result.ending === 'cancelled') return notRun(command, 'cancelled');

  const { tests, failures: named } = readTestOutput(result.output);
  const failures = named.slice(0, KEPT_FAILURES).map((name) => clip(oneLine(maskSecrets(name)), 300));
  const verdict = judge(result, (tests?.failed ?? 0) > 0, tests !== null, checkTimeoutMinutes);
  // A test that has been mended is no longer excused. A run that broke off says nothing either way.
  const ranThrough = verdict.outcome === 'passed' || (tests !== null && verdict.reason === null);
  const accepted = (previous?.accepted ?? []).filter((name) => !ranThrough || failures.includes(name));
  return record(project, {
    command,
    ...verdict,
    exitCode: result.exitCode,
    durationMs: result.durationMs,
    tests,
    failures: verdict.outcome === 'passed' ? [] : failures,
    accepted,
    // Some runners exit with the number of failures, so a mended test may change the code.
    acceptedExitCode: accepted.length === previous?.accepted.length ? previous.acceptedExitCode : result.exitCode,
    fingerprint: code,
    snapshot: snapshot?.id ?? null,
    log: await writeLog(project, result.output),
  });
}

function judge(
  result: ShellResult,
  testsFailed: boolean,
  testsSeen: boolean,
  minutes: number,
): Pick<CheckRecord, 'outcome' | 'reason'> {
  const { ending, exitCode } = result;
  if (ending === 'timed-out') return { outcome: 'failed', reason: `timed out after ${plural(minutes, 'minute')}` };
  if (exitCode === null) return { outcome: 'failed', reason: 'it was killed' };
  if (isCommandNotFound(result) && !testsSeen) {
    return { outcome: 'not-run', reason: 'a command was not found' };
  }
  // A pipe or `|| true` can hide the runner's exit code.
  return { outcome: exitCode === 0 && !testsFailed ? 'passed' : 'failed', reason: null };
}

/** Takes the last check's failing tests as old, so that only others are reported as new. */
export async function acceptFailures(project: Project): Promise<CheckRecord> {
  const last = (await openJournalForWriting(project)).latest('check')?.data;
  if (last?.outcome === 'passed') return last;
  if (!last || last.failures.length === 0) {
    throw new BatonError(
      'failed',
      'The check named no failing test, so there is nothing to accept: new failures could not be told from old ones.',
    );
  }
  return record(project, { ...last, accepted: last.failures, acceptedExitCode: last.exitCode });
}

/** The verdict lets a snapshot of the same code show this result, and be found as the last green one. */
async function record(project: Project, check: CheckRecord): Promise<CheckRecord> {
  await appendEvent(project, 'check', check);
  if (check.fingerprint !== null && check.outcome !== 'not-run') {
    const branch = (project.repo && (await currentBranch(project.repo))) ?? null;
    const verdict = { result: checkResult(check), isGreen: isHealthy(check), snapshot: check.snapshot, branch };
    await appendEvent(project, 'verdict', verdict, check.fingerprint);
  }
  return check;
}
