import type { Program } from '../main';
import { JSON_FLAG } from '../output';
import { briefText } from '../show-brief';

export function addBrief(program: Program): void {
  program
    .command('brief')
    .description('print what the next session must know, in at most 8,000 bytes')
    .option(...JSON_FLAG)
    .action(async (options) => {
      process.stdout.write(await briefText(program.opts().C, options));
    });
}
