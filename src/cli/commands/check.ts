import { acceptFailures, runCheck } from '../../evidence/check';
import { canAccept, describeCheck, isHealthy, newFailures } from '../../evidence/check-summary';
import { checkLine, outputTail } from '../../handoff/report';
import type { CheckRecord } from '../../journal/check-records';
import { readLog } from '../../journal/logs';
import { jsonOption, type Cli } from '../cli';
import { interruptibly } from '../interrupt';

export function addCheck(cli: Cli): void {
  cli.program
    .command('check')
    .description('run the project’s check and record the result; exit 1 on a new failure')
    .option('--accept-failures', 'take the tests that fail now as old, and report only others as new')
    .addOption(jsonOption())
    .action(async (options) => {
      const project = await cli.project();
      const onOutput = cli.liveOutput(options);
      const ran = await interruptibly((signal) => runCheck(project, { signal, onOutput }));
      const check = options.acceptFailures && ran.outcome === 'failed' ? await acceptFailures(project, ran) : ran;
      const tail = onOutput || isHealthy(check) ? [] : outputTail(await readLog(project, check.log));
      cli.report(options, checkJson(check), [
        ...tail,
        checkLine(check),
        canAccept(check) &&
          (check.accepted.length === 0
            ? 'If these failed before your work, `baton check --accept-failures` sets them apart.'
            : newFailures(check).length === 0 &&
              'If those tests were removed on purpose, `baton check --accept-failures` accepts that.'),
      ]);
      if (!isHealthy(check)) cli.exitCode = 1;
    });
}

export function checkJson(check: CheckRecord): object {
  const { command, outcome, reason, exitCode, durationMs, tests, failures, accepted } = check;
  return {
    command,
    outcome,
    reason,
    exitCode,
    durationMs,
    tests,
    failures,
    newFailures: newFailures(check),
    accepted,
    summary: describeCheck(check),
  };
}
