import path from 'node:path';
import { deliver, type Deliverable } from '../../work/deliverables';
import { jsonOption, type Cli } from '../cli';

export function addDeliver(cli: Cli): void {
  cli.program
    .command('deliver')
    .description('mark a file as a result for the user')
    .argument('<path>', 'a file in the project')
    .requiredOption('--title <text>', 'what it is')
    .option('--draft', 'it is not final yet')
    .addOption(jsonOption())
    .action(async (file, options) => {
      const target = path.resolve(await cli.startFolder(), file);
      const delivered = await deliver(await cli.project(), target, options.title, options.draft ?? false);
      cli.report(options, deliverableJson(delivered), [
        `Delivered ${delivered.path} as ${delivered.id}, ${delivered.draft ? 'a draft' : 'final'}.`,
      ]);
    });
}

export function deliverableJson(deliverable: Deliverable): object {
  return { ...deliverable, event: undefined };
}
