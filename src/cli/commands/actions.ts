// The commands for actions, which have an effect outside the repository and must not run twice.
import { Argument } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import { requirePerson } from '../../agent/agents-shell';
import { parseDuration } from '../../base/duration';
import { BatonError } from '../../base/errors';
import { localize } from '../../base/localize';
import { commaList, msg, sentences, type Text } from '../../base/message';
import { localMinute } from '../../base/text';
import { journalFile } from '../../journal/journal';
import { readLog } from '../../journal/logs';
import { hasExpired, type Action } from '../../work/actions/action';
import { approveAction, readApprovalRequest, revokeApproval } from '../../work/actions/approval';
import { listActions, resolveAction } from '../../work/actions/ledger';
import { runAction } from '../../work/actions/run-action';
import { jsonOption, type Cli } from '../cli';
import { withSignals } from '../interrupt';
import { printable } from '../output';

export function addAction(cli: Cli): void {
  const action = cli.program.command('action').description(t('run a command that must not run twice, under a key'));

  action
    .command('run')
    .description(t('run the command, unless this key has run before'))
    .usage('--key KEY [options] -- COMMAND...')
    .argument('[command...]', t('the command to run, after --'))
    .requiredOption(
      '--key <key>',
      t('a name for this effect, such as deploy-1.4.0; the command gets it as BATON_ACTION_KEY'),
    )
    .option(
      '--probe <command>',
      t('a shell command that exits 0 if an unconfirmed action happened, and 1 with no error if not'),
    )
    .option('--needs-approval', t('run it only once the user has approved this command on this code'))
    .addOption(jsonOption())
    .action(async (operands, { key, probe, needsApproval, json }) => {
      const { names, words = [] } = cli.splitOperands(operands);
      if (names.length > 0) {
        throw new BatonError('usage', msg`Put -- before the command, so that its flags are not treated as Baton’s.`);
      }
      const [project, cwd] = [await cli.project(), await cli.startFolder()];
      const onOutput = json ? undefined : (stream: 'stdout' | 'stderr', bytes: Buffer) => cli.io[stream].write(bytes);
      const request = { key, words, cwd, probe, needsApproval, onOutput };
      const outcome = await withSignals((signal) => runAction(project, { ...request, signal }));
      const { action: result, ran, failure } = outcome;
      const [stdout, stderr] = [await readLog(project, result.stdout), await readLog(project, result.stderr)];
      if (json) cli.report({ json }, { ...actionJson(result), ran, stdout, stderr }, []);
      else if (!ran && !failure) {
        cli.io.stdout.write(printable(localize(stdout)));
        cli.io.stderr.write(printable(localize(stderr)));
        const when = result.reason ?? msg`It succeeded at ${localMinute(new Date(result.time))}.`;
        cli.warn(msg`baton: Action ${key} is done, so nothing was run. ${when}`);
      }
      if (failure) throw failure;
    });

  action
    .command('list')
    .description(t('list every action of this repository, newest first'))
    .addOption(jsonOption())
    .action(async (options) => {
      const project = await cli.project();
      const { actions, damagedLines } = await listActions(project);
      cli.report(options, { actions: actions.map(actionJson), damagedLines }, [
        ...damagedLines
          .slice(0, 5)
          .map((line) => msg`Warning: ${journalFile(project)}:${line} is damaged, so an action may be missing.`),
        ...(actions.length > 0 ? actions.map(actionLine) : [msg`No action has been run here.`]),
      ]);
    });

  action
    .command('approve')
    .description(t('approve an action’s command on the code as it is now; for a person only'))
    .argument('<key>', t('the action’s key'))
    .option('--for <time>', t('how long the approval lasts, such as 2h'))
    .option('-y, --yes', t('do not ask first'))
    .addOption(jsonOption())
    .action(async (key, options) => {
      requirePerson(msg`Only a person can approve an action.`);
      const forMs = options.for === undefined ? undefined : parseDuration(options.for);
      const project = await cli.project();
      const proposal = await readApprovalRequest(project, key);
      const { command, root, reason } = proposal.action;
      const code =
        proposal.code === null
          ? msg`Without git, the approval cannot be tied to this code.`
          : msg`Code: ${proposal.code.slice(0, 12)}, in ${root}`;
      const details = [msg`Command: ${command?.text ?? ''}`, code, msg`Folder: ${command?.folder ?? ''}`];
      cli.announce(options, [...details, reason, proposal.change]);
      await cli.requireConsent(options, msg`Approve it?`, msg`Nothing was approved.`);
      const approved = await approveAction(project, proposal, forMs);
      const until = approved.approval?.until;
      const result = until ? msg`Approved ${key} until ${localMinute(new Date(until))}.` : msg`Approved ${key}.`;
      cli.report(options, actionJson(approved), [sentences(result, msg`Repeat \`baton action run\` to run it.`)]);
    });

  action
    .command('revoke')
    .description(t('revoke an approval, or decline to give it'))
    .argument('<key>', t('the action’s key'))
    .addOption(jsonOption())
    .action(async (key, options) => {
      const revoked = await revokeApproval(await cli.project(), key);
      cli.report(options, actionJson(revoked), [actionLine(revoked)]);
    });

  action
    .command('resolve')
    .description(t('say whether an action happened; for a person only'))
    .argument('<key>', t('the action’s key'))
    .addArgument(new Argument('<outcome>', t('whether it happened')).choices(['done', 'not-done'] as const))
    .addOption(jsonOption())
    .action(async (key, outcome, options) => {
      requirePerson(msg`Only a person can resolve an action.`);
      const resolved = await resolveAction(await cli.project(), key, outcome);
      cli.report(options, actionJson(resolved), [actionLine(resolved)]);
    });
}

export function actionJson(action: Action): object {
  const { key, state, command, time, exitCode, reason, needsApproval, code } = action;
  const approval = action.approval && { code, until: action.approval.until, expired: hasExpired(action) };
  return { id: key, key, state, command: command?.text ?? null, time, exitCode, reason, needsApproval, approval };
}

function actionLine(action: Action): Text {
  const { key, state, command, time, reason, approval } = action;
  const stateName = {
    'awaiting-approval': msg`awaiting-approval`,
    running: msg`running`,
    unconfirmed: msg`unconfirmed`,
    'not-done': msg`not-done`,
    done: msg`done`,
  }[state];
  const line = msg`${key}: ${commaList([stateName, localMinute(new Date(time)), command && `\`${command.text}\``])}`;
  const approved = approval?.until ? msg`Approved until ${localMinute(new Date(approval.until))}.` : msg`Approved.`;
  const validity = hasExpired(action) ? msg`The approval has expired.` : approved;
  const remark = sentences(reason, state === 'not-done' && approval && validity);
  return remark ? msg`${line}. ${remark}` : line;
}
