import { BatonError } from '../../base/errors';
import { plural } from '../../base/text';
import { readStatus } from '../../handoff/status';
import { archiveNotes } from '../../notes/archive';
import { keepBoth } from '../../notes/keep-both';
import { locateProject } from '../locate';
import type { Program } from '../main';
import { JSON_FLAG, report } from '../output';

export function addArchive(program: Program): void {
  program
    .command('archive')
    .description('move old entries of the progress notes, word for word, to an archive file')
    .option(...JSON_FLAG)
    .action(async (options) => {
      const result = await archiveNotes(await locateProject(program));
      const { file, archive, moved } = result;
      report(options, result, [
        moved === 0
          ? `${file} has nothing old to move.`
          : `Moved ${plural(moved, 'entry', 'entries')} from ${file} to ${archive}.`,
      ]);
    });
}

export function addKeepBoth(program: Program): void {
  program
    .command('keep-both')
    .description('resolve merge conflicts in state files where both sides only added entries')
    .option(...JSON_FLAG)
    .action(async (options) => {
      const { project, mergeable } = await readStatus(await locateProject(program));
      if (mergeable.length === 0) {
        throw new BatonError(
          'failed',
          'No state file has a conflict in which both sides only added entries. `baton status` lists any other.',
        );
      }
      for (const { file, kind } of mergeable) await keepBoth(project, file, kind);
      const files = mergeable.map(({ file }) => file);
      report(
        options,
        { files },
        files.map((file) => `Kept both sides in ${file}. Look it over, then \`git add\` it.`),
      );
    });
}
