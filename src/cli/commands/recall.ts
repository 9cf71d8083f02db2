import { DEFAULT_LIMIT, recall } from '../../handoff/recall/recall';
import { recallLines } from '../../handoff/recall/report';
import { locateProject } from '../locate';
import type { Program } from '../main';
import { JSON_FLAG, report } from '../output';

export function addRecall(program: Program): void {
  program
    .command('recall')
    .description('search the notes, archives, decisions, commit messages and deleted lines')
    .argument('[words...]', 'what to search for, in English or Chinese')
    .option('--limit <n>', `show at most this many hits (default: ${DEFAULT_LIMIT})`)
    .option(...JSON_FLAG)
    .action(async (words, options) => {
      const recalled = await recall(await locateProject(program), words.join(' '), options.limit);
      report(options, { ...recalled, hits: recalled.hits.map(({ old, ...hit }) => hit) }, recallLines(recalled));
    });
}
