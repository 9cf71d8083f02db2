// The commands that edit the notes: note, decide, archive and keep-both.
import { t } from '@vscode/l10n';
import { BatonError, problemLines } from '../../base/errors';
import { msg, plural } from '../../base/message';
import { oneLine } from '../../base/text';
import { noteLines } from '../../handoff/report';
import { archiveNotes } from '../../notes/archive';
import { keepBoth } from '../../notes/conflicts';
import { recordDecision, recordNote } from '../../notes/write';
import { readStatus } from '../../status/status';
import { jsonOption, type Cli } from '../cli';
import { addNoteFlags, collect, noteFrom } from '../flags';
import { openItemsJson } from '../output';

export function addNote(cli: Cli): void {
  const command = cli.program
    .command('note')
    .summary(t('add to the progress notes'))
    .description(t('add steps, issues, lessons or the goal to the progress notes'));
  addNoteFlags(command);
  command.addOption(jsonOption()).action(async (options) => {
    const noted = await recordNote(await cli.project(), noteFrom(options));
    const { progress, changed, outcomes, warnings } = noted;
    cli.report(options, { ...openItemsJson(progress), changed, outcomes, problems: warnings }, noteLines(noted));
  });
}

export function addDecide(cli: Cli): void {
  cli.program
    .command('decide')
    .summary(t('record a decision with its reason'))
    .description(t('record a decision in the decision log, with its reason and the rejected alternatives'))
    .argument('<title>', t('what was decided'))
    .requiredOption('--why <text>', t('the reason'))
    .option('--rejected <text>', t('an alternative that was rejected (repeatable)'), collect)
    .option('--constraint <text>', t('what must stay true because of it (repeatable)'), collect)
    .addOption(jsonOption())
    .action(async (title, { why, rejected, constraint: constraints, json }) => {
      const decision = { title, why, rejected, constraints };
      const { id, file, line, warnings } = await recordDecision(await cli.project(), decision);
      cli.report({ json }, { id, file, line, title: oneLine(title), problems: warnings }, [
        ...problemLines(warnings),
        msg`Recorded in ${file}:${line}.`,
      ]);
    });
}

export function addArchive(cli: Cli): void {
  cli.program
    .command('archive')
    .description(t('move old entries of the progress notes, unchanged, to an archive file'))
    .addOption(jsonOption())
    .action(async (options) => {
      const result = await archiveNotes(await cli.project());
      const { file, archive, moved } = result;
      cli.report(options, result, [
        moved === 0
          ? msg`${file} has nothing old to move.`
          : msg`Moved ${plural(moved, 'entry', 'entries')} from ${file} to ${archive}.`,
      ]);
    });
}

export function addKeepBoth(cli: Cli): void {
  cli.program
    .command('keep-both')
    .description(t('resolve merge conflicts in state files where both sides only added entries'))
    .addOption(jsonOption())
    .action(async (options) => {
      const { project, mergeable } = await readStatus(await cli.project());
      if (mergeable.length === 0) {
        const message = msg`No state file has a conflict in which both sides only added entries. \`baton status\` lists other conflicts.`;
        throw new BatonError('failed', message);
      }
      for (const { file, kind } of mergeable) await keepBoth(project, file, kind);
      const files = mergeable.map(({ file }) => file);
      const lines = files.map((file) => msg`Kept both sides in ${file}. Review it, then \`git add\` it.`);
      cli.report(options, { files }, lines);
    });
}
