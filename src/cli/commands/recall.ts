import { DEFAULT_LIMIT } from '../../handoff/recall/recall';
import type { Program } from '../main';
import { JSON_FLAG } from '../output';
import { recallText } from '../show-recall';

export function addRecall(program: Program): void {
  program
    .command('recall')
    .description('search the notes, archives, decisions, commit messages and deleted lines')
    .argument('[words...]', 'what to search for, in English or Chinese')
    .option('--limit <n>', `show at most this many hits (default: ${DEFAULT_LIMIT})`)
    .option(...JSON_FLAG)
    .action(async (words, options) => {
      process.stdout.write(await recallText(program.opts().C, { ...options, words }));
    });
}
