import path from 'node:path';
import { checkPrefixes, describeReport } from '../../claude/prefix/log';
import { startFolder } from '../locate';
import type { Program } from '../main';
import { JSON_FLAG, report } from '../output';

export function addPrefix(program: Program): void {
  program
    .command('prefix')
    .description('find where your own harness edits a conversation, and so loses its thinking')
    .argument('<file>', 'logged Messages API request bodies, one on each line')
    .option(...JSON_FLAG)
    .action(async (file, options) => {
      const found = await checkPrefixes(path.resolve(await startFolder(program), file));
      report(options, found, [
        ...found.breaks.map(
          ({ request, path: place, cause, instead }) => `Request ${request}, ${place}: ${cause}\n  Instead: ${instead}`,
        ),
        describeReport(found),
      ]);
      if (found.breaks.length > 0) process.exitCode = 1;
    });
}
