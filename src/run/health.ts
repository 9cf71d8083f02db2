// Runs init.sh, the check and verify commands for a run. A "fault" describes what failed, for the agent and the user.
import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { BatonError } from '../base/errors';
import { canExecute, findExecutable } from '../base/executable';
import { english, msg, multiline, type Text } from '../base/message';
import { commandLine, runShell } from '../base/shell';
import { runCheck } from '../evidence/check';
import { describeCheck, describeExit, isHealthy, testsRun } from '../evidence/check-result';
import { describeReceipt, type JudgedFeature } from '../evidence/receipts';
import { NotRunError, verifyFeature } from '../evidence/verify';
import { readJournal } from '../journal/journal';
import { readLog } from '../journal/logs';
import { markFeature } from '../notes/write';
import type { Run } from './active-run';

const INIT_TIMEOUT_MS = 10 * 60_000;
const QUOTED_CHARACTERS = 2000;

/** Appends the end of `output` as a quotation, because it is the project's text and not Baton's. */
export function withOutput(run: Run, sentence: Text, output: string): Text {
  const tail = run
    .mask(output.slice(-2 * QUOTED_CHARACTERS))
    .trim()
    .slice(-QUOTED_CHARACTERS);
  return multiline([sentence, tail && tail.replace(/^/gm, '> ')]);
}

/** Ends the run's processes, so that no server keeps old code, then runs `init.sh`. Returns the fault, if any. */
export async function setUp(run: Run): Promise<Text | undefined> {
  await run.endProcesses();
  const { root, dataDir, config } = run.project;
  if (!existsSync(path.join(root, 'init.sh'))) return undefined;
  // The output goes to a file: a server that init.sh leaves running would be killed by a closed pipe.
  const file = path.join(dataDir, `init-${run.id}.out`);
  const isProgram = process.platform !== 'win32' && (await canExecute('./init.sh', root));
  const script = isProgram ? './init.sh' : commandLine([(await findExecutable('bash')) ?? 'bash', 'init.sh']);
  const timeoutMs = Math.min(INIT_TIMEOUT_MS, config.checkTimeoutMinutes * 60_000);
  const { ending, exitCode } = await runShell(`${script} > ${commandLine([file])} 2>&1`, {
    ...run.shellControls,
    cwd: root,
    timeoutMs,
  });
  const output = await readFile(file, 'utf8').catch(() => '');
  await rm(file, { force: true }).catch(() => undefined);
  run.requireNotHalted();
  if (ending === 'exited' && exitCode === 0) return undefined;
  const fault =
    ending === 'timed-out'
      ? msg`init.sh did not end. It must put a server in the background, and exit.`
      : msg`init.sh failed with ${describeExit(exitCode)}.`;
  return withOutput(run, fault, output);
}

/** Undefined if the check has no new failure, or there is no check. */
export async function checkFault(run: Run): Promise<Text | undefined> {
  const check = await runCheck(run.project, run.shellControls);
  run.requireNotHalted();
  if (check.command === null) return undefined;
  run.log(msg`Check: ${describeCheck(check)}`);
  if (isHealthy(check)) return undefined;
  const output = english(await readLog(run.project, check.log));
  return withOutput(run, msg`The check \`${check.command}\`: ${describeCheck(check)}`, output);
}

export async function healthFault(run: Run): Promise<Text | undefined> {
  return (await setUp(run)) ?? checkFault(run);
}

/** Verifies the feature, which marks it as passing or failing. Returns undefined if it passes. */
export async function featureFault(run: Run, feature: JudgedFeature): Promise<Text | undefined> {
  try {
    // Only a command in the list is trusted, because an agent can replace one that the journal remembers.
    if (feature.verify === null) throw new BatonError('usage', msg`Feature ${feature.id} has no "verify" command.`);
    const verification = await verifyFeature(run.project, feature, run.shellControls);
    run.requireNotHalted();
    if (!verification) return msg`Its command was cancelled.`;
    const { receipt, output, unmarked } = verification;
    if (unmarked !== undefined) throw new BatonError('failed', unmarked);
    run.log(msg`Feature ${feature.id}: ${describeReceipt(receipt)}`);
    return receipt.outcome === 'passed'
      ? undefined
      : withOutput(run, msg`Feature ${feature.id}: \`${feature.verify}\` ${describeReceipt(receipt)}.`, output);
  } catch (error) {
    // A missing command or tool does not stop the run: the next session can add it.
    if (!(error instanceof BatonError) || !(error.kind === 'usage' || error instanceof NotRunError)) throw error;
    if (feature.marked) await markFeature(run.project, feature, false);
    return withOutput(run, error.text, error.output);
  }
}

/** How many tests the last check ran; 0 if it named none. */
export async function testsInCheck(run: Run): Promise<number> {
  const check = (await readJournal(run.project)).latest('check')?.data;
  return check ? testsRun(check) : 0;
}
