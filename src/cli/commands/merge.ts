// The commands that merge state files: keep-both, and the driver that git runs.
import { t } from '@vscode/l10n';
import { BatonError } from '../../base/errors';
import { msg } from '../../base/message';
import { CONFLICTS_LEFT } from '../../git/merge-driver';
import { runMergeDriver } from '../../notes/merge/driver';
import { describeLeft, keepBoth } from '../../notes/merge/keep-both';
import { describeRenumbered } from '../../notes/merge/merge';
import { Cli, jsonOption } from '../cli';
import { parseCount } from '../flags';

export function addKeepBoth(cli: Cli): void {
  cli.program
    .command('keep-both')
    .description(t('merge the state files in which git has left conflicts; exit 1 if one is left'))
    .addOption(jsonOption())
    .action(async (options) => {
      const { resolved, left, renumbered } = await keepBoth(await cli.project());
      cli.report(options, { files: resolved, left, renumbered }, [
        ...resolved.map((file) => msg`Kept both sides in ${file}. Review it, then \`git add\` it.`),
        ...renumbered,
      ]);
      if (left.length > 0) throw new BatonError('failed', describeLeft(left));
    });
}

export function addMergeDriverCommand(cli: Cli): void {
  cli.program
    .command('merge-driver', { hidden: true })
    .arguments('<base> <ours> <theirs>')
    .argument('<marker-size>', '', parseCount)
    .argument('<path>')
    .action(async (base, ours, theirs, markerSize, name) => {
      const { hasConflicts, renumbered } = await runMergeDriver(
        await cli.startFolder(),
        name,
        { base, ours, theirs },
        markerSize,
      );
      cli.warn(...renumbered.map((one) => describeRenumbered(name, one)));
      if (hasConflicts) cli.exitCode = CONFLICTS_LEFT;
    });
}
