import { oneLine } from '../../base/text';
import { problemLines } from '../../handoff/report';
import { recordDecision } from '../../notes/write';
import { locateProject } from '../locate';
import type { Program } from '../main';
import { collect } from '../note-flags';
import { JSON_FLAG, report } from '../output';

export function addDecide(program: Program): void {
  program
    .command('decide')
    .description('record a decision with its reason')
    .argument('<title>', 'what was decided')
    .requiredOption('--why <text>', 'the reason')
    .option('--rejected <text>', 'an alternative that was rejected (repeatable)', collect)
    .option('--constraint <text>', 'what must stay true because of it (repeatable)', collect)
    .option(...JSON_FLAG)
    .action(async (title, options) => {
      const { id, file, line, warnings } = await recordDecision(await locateProject(program), {
        title,
        why: options.why,
        rejected: options.rejected,
        constraints: options.constraint,
      });
      report(options, { id, file, line, title: oneLine(title), problems: warnings }, [
        ...problemLines(warnings),
        `Recorded in ${file}:${line}.`,
      ]);
    });
}
