import { Argument } from '@commander-js/extra-typings';
import { requirePerson } from '../../agent/agents-shell';
import { parseDuration } from '../../base/duration';
import { BatonError } from '../../base/errors';
import { localMinute } from '../../base/text';
import { journalFile } from '../../journal/journal';
import { readLog } from '../../journal/logs';
import { hasExpired, type Action } from '../../work/actions/action';
import { approve, propose, revoke } from '../../work/actions/approval';
import { listActions } from '../../work/actions/ledger';
import { runAction } from '../../work/actions/run';
import { settle } from '../../work/actions/settle';
import { jsonOption, type Cli } from '../cli';
import { withSignals } from '../interrupt';
import { printable } from '../output';

export function addAction(cli: Cli): void {
  const action = cli.program.command('action').description('run a command that must not run twice, under a key');

  action
    .command('run')
    .description('run the command, unless this key has run before')
    .usage('--key KEY [options] -- COMMAND...')
    .argument('[command...]', 'after --')
    .requiredOption(
      '--key <key>',
      'names this one effect, such as deploy-1.4.0; the command gets it as BATON_ACTION_KEY',
    )
    .option(
      '--probe <command>',
      'for an unconfirmed action: a shell command that exits 0 if it happened, and 1, with no error, if not',
    )
    .option('--needs-approval', 'run it only once the user has approved this command on this code')
    .addOption(jsonOption())
    .action(async (operands, { key, probe, needsApproval, json }) => {
      const { names, words = [] } = cli.splitOperands(operands);
      if (names.length > 0) {
        throw new BatonError('usage', 'Put -- before the command, so that its flags are not taken for Baton’s.');
      }
      const [project, cwd] = [await cli.project(), await cli.startFolder()];
      const onOutput = json ? undefined : (stream: 'stdout' | 'stderr', bytes: Buffer) => cli.io[stream].write(bytes);
      const {
        action: result,
        ran,
        failure,
      } = await withSignals((signal) =>
        runAction(project, { key, words, cwd, probe, needsApproval, signal, onOutput }),
      );
      const [stdout, stderr] = [await readLog(project, result.stdout), await readLog(project, result.stderr)];
      if (json) cli.report({ json }, { ...actionJson(result), ran, stdout, stderr }, []);
      else if (!ran && !failure) {
        cli.io.stdout.write(printable(stdout));
        const when = result.reason ?? `It succeeded at ${localMinute(new Date(result.time))}.`;
        cli.io.stderr.write(printable(`${stderr}baton: Action ${key} is done, so nothing was run. ${when}\n`));
      }
      if (failure) throw failure;
    });

  action
    .command('list')
    .description('list every action of this repository, newest first')
    .addOption(jsonOption())
    .action(async (options) => {
      const project = await cli.project();
      const { actions, damagedLines } = await listActions(project);
      cli.report(options, { actions: actions.map(actionJson), damagedLines }, [
        ...damagedLines
          .slice(0, 5)
          .map((line) => `Warning: ${journalFile(project)}:${line} is damaged, so an action may be missing.`),
        ...(actions.length > 0 ? actions.map(actionLine) : ['No action has been run here.']),
      ]);
    });

  action
    .command('approve')
    .description('approve an action’s command on the code as it is now; for a person only')
    .argument('<key>')
    .option('--for <time>', 'let the approval expire, such as after 2h')
    .option('-y, --yes', 'do not ask first')
    .addOption(jsonOption())
    .action(async (key, options) => {
      requirePerson('approve an action');
      const forMs = options.for === undefined ? undefined : parseDuration(options.for);
      const project = await cli.project();
      const proposal = await propose(project, key);
      const { command, root, reason } = proposal.action;
      const code =
        proposal.code === null
          ? 'Without git, the approval cannot name the code.'
          : `Code: ${proposal.code.slice(0, 12)}, in ${root}`;
      cli.announce(options, [
        `Command: ${command?.text ?? ''}`,
        code,
        `Folder: ${command?.folder ?? ''}`,
        reason,
        proposal.change,
      ]);
      await cli.requireConsent(options, 'Approve it?', 'Nothing was approved.');
      const approved = await approve(project, proposal, forMs);
      const until = approved.approval?.until;
      cli.report(options, actionJson(approved), [
        `Approved ${key}${until ? ` until ${localMinute(new Date(until))}` : ''}. It runs when \`baton action run\` is given again.`,
      ]);
    });

  action
    .command('revoke')
    .description('take an approval back, or decline to give it')
    .argument('<key>')
    .addOption(jsonOption())
    .action(async (key, options) => {
      const revoked = await revoke(await cli.project(), key);
      cli.report(options, actionJson(revoked), [actionLine(revoked)]);
    });

  action
    .command('resolve')
    .description('say whether an action happened; for a person only')
    .argument('<key>')
    .addArgument(new Argument('<outcome>').choices(['done', 'not-done'] as const))
    .addOption(jsonOption())
    .action(async (key, outcome, options) => {
      requirePerson('settle an action');
      const settled = await settle(await cli.project(), key, outcome);
      cli.report(options, actionJson(settled), [actionLine(settled)]);
    });
}

export function actionJson(action: Action): object {
  const { key, state, command, time, exitCode, reason, needsApproval, approval, code } = action;
  return {
    id: key,
    key,
    state,
    command: command?.text ?? null,
    time,
    exitCode,
    reason,
    needsApproval,
    approval: approval && { code, until: approval.until, expired: hasExpired(action) },
  };
}

function actionLine(action: Action): string {
  const { key, state, command, time, reason, approval } = action;
  const until = approval?.until && localMinute(new Date(approval.until));
  const approved =
    state === 'not-done' &&
    approval &&
    (hasExpired(action) ? 'The approval has expired.' : `Approved${until ? ` until ${until}` : ''}.`);
  const remark = [reason, approved].filter(Boolean).join(' ');
  return `${key}: ${state}, ${localMinute(new Date(time))}${command ? `, \`${command.text}\`` : ''}${remark && `. ${remark}`}`;
}
