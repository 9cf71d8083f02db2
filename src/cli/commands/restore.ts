import path from 'node:path';
import { Option } from '@commander-js/extra-typings';
import { isAgentsShell } from '../../agent/agents-shell';
import { sparingOthers } from '../../agent/restore-scope';
import { BatonError } from '../../base/errors';
import { relativeName } from '../../base/paths';
import { atMost, listSome, plural } from '../../base/text';
import { narrowed, previewRestore, restore, type Restoration } from '../../evidence/restore';
import { lastGreen, pointNamed, resumePoint, undoPoint } from '../../evidence/restore-points';
import { shortSnapshotId } from '../../git/snapshot';
import { jsonOption, type Cli } from '../cli';

const SHOWN = 100;

export function addRestore(cli: Cli): void {
  cli.program
    .command('restore')
    .description('put files back as a snapshot or commit holds them; it can be undone, and moves no branch')
    .usage('ID [FILE...] | --last-green [FILE...] | --undo | --continue')
    .argument('[id-and-files...]', 'a snapshot or commit, then the files or folders to restore (default: all)')
    .addOption(
      new Option('--last-green', 'the newest code on which the check had no new failures').conflicts([
        'undo',
        'continue',
      ]),
    )
    .addOption(new Option('--undo', 'undo the last restore').conflicts('continue'))
    .option('--continue', 'finish a restore that was interrupted')
    .option('--dry-run', 'only show what would change')
    .option('-y, --yes', 'do not ask first, as it does in a terminal')
    .addOption(jsonOption())
    .action(async (operands, options) => {
      const implied =
        (options.undo && undoPoint) ?? (options.continue && resumePoint) ?? (options.lastGreen && lastGreen);
      const [id, ...files] = implied ? ['', ...operands] : operands;
      if (id === undefined) {
        throw new BatonError(
          'usage',
          'Name a snapshot or commit, or give --last-green or --undo. `baton snapshots` lists them.',
        );
      }
      const [project, start] = [await cli.project(), await cli.startFolder()];
      const whole = await (implied ? implied(project) : pointNamed(project, id));
      const point = await narrowed(
        project,
        sparingOthers(project, whole, isAgentsShell()),
        files.map((file) => relativeName(project.root, path.resolve(start, file))),
      );

      const asks = cli.canAsk(options);
      if (options.dryRun ?? asks) {
        const preview = await previewRestore(project, point);
        const count = plural(preview.changes.length, 'file');
        cli.report(options, { id: null, target: point.id, ...restorationJson(preview) }, [
          ...restorationLines(preview),
          `Restoring ${point.name} would change ${count}.`,
        ]);
        if (options.dryRun ?? preview.changes.length === 0) return;
        await cli.requireConsent(options, 'Restore? It can be undone.', 'Nothing was restored.');
      }
      const result = await restore(project, point);
      cli.report(options, { id: result.safety, target: point.id, ...restorationJson(result), rest: result.rest }, [
        ...restorationLines(asks ? { ...result, changes: [], spared: [], merged: [] } : result),
        result.safety === null
          ? `No file ${result.spared.length > 0 ? 'was changed' : 'needed to change'} for ${point.name}.`
          : result.rest.length > 0
            ? `Restored ${plural(result.changes.length, 'file')} from ${point.name}. \`baton restore --undo\` undoes the rest: ${listSome(result.rest, 5)}.`
            : `Restored ${plural(result.changes.length, 'file')} from ${point.name}. Undo it with \`baton restore --undo\`, or later with \`baton restore ${shortSnapshotId(result.safety)}\`.`,
      ]);
    });
}

function restorationJson({ changes, left, spared, merged }: Restoration): object {
  return {
    changes: changes.map((change) => ({ path: change.path, action: change.action })),
    skipped: [...left, ...spared.map(({ path: name, reason }) => ({ path: name, reason }))],
    merged,
  };
}

function restorationLines({ changes, left, spared, merged }: Restoration): string[] {
  return [
    ...atMost(
      changes.map((change) => `${change.action.padEnd(9)} ${change.path}`),
      SHOWN,
    ),
    ...atMost(
      [...left, ...spared].map((file) => `Left as it is: ${file.path} (${file.reason})`),
      SHOWN,
    ),
    ...atMost(
      merged.map((name) => `Kept in ${name}: what a pull or merge brought in`),
      SHOWN,
    ),
    ...(spared.length + merged.length > 0 ? ['To restore such a file all the same, name it in the command.'] : []),
  ];
}
