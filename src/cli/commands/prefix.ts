import path from 'node:path';
import { checkPrefixes, describeReport } from '../../claude/prefix/log';
import { jsonOption, type Cli } from '../cli';

export function addPrefix(cli: Cli): void {
  cli.program
    .command('prefix')
    .description('find where your own harness edits a conversation, and so loses its thinking')
    .argument('<file>', 'logged Messages API request bodies, one on each line')
    .addOption(jsonOption())
    .action(async (file, options) => {
      const found = await checkPrefixes(path.resolve(await cli.startFolder(), file));
      cli.report(options, found, [
        ...found.breaks.map(
          ({ request, path: place, cause, instead }) => `Request ${request}, ${place}: ${cause}\n  Instead: ${instead}`,
        ),
        describeReport(found),
      ]);
      if (found.breaks.length > 0) cli.exitCode = 1;
    });
}
