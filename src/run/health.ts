// Runs the project's own commands for a run, and says in words for an agent what is wrong.
import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { BatonError } from '../base/errors';
import { canExecute, findExecutable } from '../base/executable';
import { commandLine, runShell } from '../base/shell';
import { runCheck } from '../evidence/check';
import { describeCheck, isHealthy, testsRun } from '../evidence/check-summary';
import { describeReceipt, type JudgedFeature } from '../evidence/receipts';
import { NotRun, verifyFeature } from '../evidence/verify';
import { readJournal } from '../journal/journal';
import { readLog } from '../journal/logs';
import { markFeature } from '../notes/write';
import type { Run } from './run';

const INIT_TIMEOUT_MS = 10 * 60_000;
const QUOTED_CHARACTERS = 2000;

/** Quoted, since it is the project's text and not Baton's. */
export function withOutput(run: Run, sentence: string, output: string): string {
  const tail = run
    .masked(output.slice(-2 * QUOTED_CHARACTERS))
    .trim()
    .slice(-QUOTED_CHARACTERS);
  return tail ? `${sentence}\n${tail.replace(/^/gm, '> ')}` : sentence;
}

/** Ends what runs, so that no server has old code, and runs `init.sh`. Undefined if all is well. */
export async function setUp(run: Run): Promise<string | undefined> {
  await run.endProcesses();
  const { root, dataDir, config } = run.project;
  if (!existsSync(path.join(root, 'init.sh'))) return undefined;
  // A server that it leaves running keeps its output, and a closed pipe would kill it.
  const file = path.join(dataDir, `init-${run.id}.out`);
  const isProgram = process.platform !== 'win32' && (await canExecute('./init.sh', root));
  const script = isProgram ? './init.sh' : commandLine([(await findExecutable('bash')) ?? 'bash', 'init.sh']);
  const timeoutMs = Math.min(INIT_TIMEOUT_MS, config.checkTimeoutMinutes * 60_000);
  const { ending, exitCode } = await runShell(`${script} > ${commandLine([file])} 2>&1`, {
    ...run.watching,
    cwd: root,
    timeoutMs,
  });
  const output = await readFile(file, 'utf8').catch(() => '');
  await rm(file, { force: true }).catch(() => undefined);
  run.requireNotHalted();
  if (ending === 'exited' && exitCode === 0) return undefined;
  const how =
    ending === 'timed-out'
      ? 'did not end. It must put a server in the background, and exit'
      : `failed with exit ${exitCode ?? 'unknown'}`;
  return withOutput(run, `init.sh ${how}.`, output);
}

/** Undefined if the check has no new failure, or there is no check. */
export async function checkFault(run: Run): Promise<string | undefined> {
  const check = await runCheck(run.project, run.watching);
  run.requireNotHalted();
  if (check.command === null) return undefined;
  run.log(`Check: ${describeCheck(check)}`);
  return isHealthy(check)
    ? undefined
    : withOutput(run, `The check \`${check.command}\`: ${describeCheck(check)}`, await readLog(run.project, check.log));
}

export async function healthFault(run: Run): Promise<string | undefined> {
  return (await setUp(run)) ?? checkFault(run);
}

/** Sets the feature to passing, or back. Undefined if it passes. */
export async function featureFault(run: Run, feature: JudgedFeature): Promise<string | undefined> {
  try {
    // A command that is only remembered is not pinned: an agent can give another.
    if (feature.verify === null) throw new BatonError('usage', `Feature ${feature.id} has no "verify" command.`);
    const verification = await verifyFeature(run.project, feature, run.watching);
    run.requireNotHalted();
    if (!verification) return 'Its command was cancelled.';
    const { receipt, output, unmarked } = verification;
    if (unmarked !== undefined) throw new BatonError('failed', unmarked);
    run.log(`Feature ${feature.id}: ${describeReceipt(receipt)}`);
    return receipt.outcome === 'passed'
      ? undefined
      : withOutput(run, `Feature ${feature.id}: \`${feature.verify}\` ${describeReceipt(receipt)}.`, output);
  } catch (error) {
    // In a run, what is not installed is the next session's to install.
    if (!(error instanceof BatonError) || !(error.kind === 'usage' || error instanceof NotRun)) throw error;
    if (feature.marked) await markFeature(run.project, feature, false);
    return withOutput(run, error.message, error.output);
  }
}

/** How many tests the last check ran; 0 if it named none. */
export async function testsInCheck(run: Run): Promise<number> {
  const check = (await readJournal(run.project)).latest('check')?.data;
  return check ? testsRun(check) : 0;
}
