// The commands that edit the notes: note, decide and archive.
import { t } from '@vscode/l10n';
import { msg, plural } from '../../base/message';
import { oneLine } from '../../base/text';
import { decisionLines, noteLines } from '../../handoff/report';
import { archiveNotes } from '../../notes/archive';
import { recordDecision } from '../../notes/decisions/record';
import { recordNote } from '../../notes/write';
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
    .option('--supersedes <title-or-id>', t('the earlier decision that it replaces'))
    .addOption(jsonOption())
    .action(async (title, { why, rejected, constraint: constraints, supersedes, json }) => {
      const recorded = await recordDecision(await cli.project(), { title, why, rejected, constraints, supersedes });
      const { id, file, line, warnings, superseded } = recorded;
      const data = { id, file, line, title: oneLine(title), supersedes: superseded?.title ?? null, problems: warnings };
      cli.report({ json }, data, decisionLines(recorded));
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
