import path from 'node:path';
import { deliver, type Deliverable } from '../../work/deliverables';
import { locateProject, startFolder } from '../locate';
import type { Program } from '../main';
import { JSON_FLAG, report } from '../output';

export function addDeliver(program: Program): void {
  program
    .command('deliver')
    .description('mark a file as a result for the user')
    .argument('<path>', 'a file in the project')
    .requiredOption('--title <text>', 'what it is')
    .option('--draft', 'it is not final yet')
    .option(...JSON_FLAG)
    .action(async (file, options) => {
      const target = path.resolve(await startFolder(program), file);
      const delivered = await deliver(await locateProject(program), target, options.title, options.draft ?? false);
      report(options, deliverableJson(delivered), [
        `Delivered ${delivered.path} as ${delivered.id}, ${delivered.draft ? 'a draft' : 'final'}.`,
      ]);
    });
}

export function deliverableJson(deliverable: Deliverable): object {
  return { ...deliverable, event: undefined };
}
