import { DEFAULT_LIMIT } from '../../handoff/recall/recall';
import { jsonOption, type Cli } from '../cli';
import { briefText } from '../show-brief';
import { recallText } from '../show-recall';

export function addBrief(cli: Cli): void {
  cli.program
    .command('brief')
    .description('print what the next session must know, in at most 8,000 bytes')
    .addOption(jsonOption())
    .action(async (options) => {
      cli.io.stdout.write(await briefText(cli.folder, options));
    });
}

export function addRecall(cli: Cli): void {
  cli.program
    .command('recall')
    .description('search the notes, archives, decisions, commit messages and deleted lines')
    .argument('[words...]', 'what to search for, in English or Chinese')
    .option('--limit <n>', `show at most this many hits (default: ${DEFAULT_LIMIT})`)
    .addOption(jsonOption())
    .action(async (words, options) => {
      cli.io.stdout.write(await recallText(cli.folder, { ...options, words }));
    });
}
