import { BatonError } from '../../base/errors';
import { oneLine, plural } from '../../base/text';
import { noteLines, problemLines } from '../../handoff/report';
import { readStatus } from '../../handoff/status';
import { archiveNotes } from '../../notes/archive';
import { keepBoth } from '../../notes/keep-both';
import { recordDecision, recordNote } from '../../notes/write';
import { jsonOption, type Cli } from '../cli';
import { addNoteFlags, collect, noteFrom } from '../flags';
import { standingJson } from '../output';

export function addNote(cli: Cli): void {
  const command = cli.program.command('note').description('add to the progress notes');
  addNoteFlags(command);
  command.addOption(jsonOption()).action(async (options) => {
    const noted = await recordNote(await cli.project(), noteFrom(options));
    const { progress, changed, outcomes, warnings } = noted;
    cli.report(options, { ...standingJson(progress), changed, outcomes, problems: warnings }, noteLines(noted));
  });
}

export function addDecide(cli: Cli): void {
  cli.program
    .command('decide')
    .description('record a decision with its reason')
    .argument('<title>', 'what was decided')
    .requiredOption('--why <text>', 'the reason')
    .option('--rejected <text>', 'an alternative that was rejected (repeatable)', collect)
    .option('--constraint <text>', 'what must stay true because of it (repeatable)', collect)
    .addOption(jsonOption())
    .action(async (title, options) => {
      const { id, file, line, warnings } = await recordDecision(await cli.project(), {
        title,
        why: options.why,
        rejected: options.rejected,
        constraints: options.constraint,
      });
      cli.report(options, { id, file, line, title: oneLine(title), problems: warnings }, [
        ...problemLines(warnings),
        `Recorded in ${file}:${line}.`,
      ]);
    });
}

export function addArchive(cli: Cli): void {
  cli.program
    .command('archive')
    .description('move old entries of the progress notes, word for word, to an archive file')
    .addOption(jsonOption())
    .action(async (options) => {
      const result = await archiveNotes(await cli.project());
      const { file, archive, moved } = result;
      cli.report(options, result, [
        moved === 0
          ? `${file} has nothing old to move.`
          : `Moved ${plural(moved, 'entry', 'entries')} from ${file} to ${archive}.`,
      ]);
    });
}

export function addKeepBoth(cli: Cli): void {
  cli.program
    .command('keep-both')
    .description('resolve merge conflicts in state files where both sides only added entries')
    .addOption(jsonOption())
    .action(async (options) => {
      const { project, mergeable } = await readStatus(await cli.project());
      if (mergeable.length === 0) {
        throw new BatonError(
          'failed',
          'No state file has a conflict in which both sides only added entries. `baton status` lists any other.',
        );
      }
      for (const { file, kind } of mergeable) await keepBoth(project, file, kind);
      const files = mergeable.map(({ file }) => file);
      cli.report(
        options,
        { files },
        files.map((file) => `Kept both sides in ${file}. Look it over, then \`git add\` it.`),
      );
    });
}
