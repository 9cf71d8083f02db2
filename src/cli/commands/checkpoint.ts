import { createCheckpoint } from '../../handoff/checkpoint';
import { checkpointLines } from '../../handoff/report';
import { locateProject } from '../locate';
import type { Program } from '../main';
import { JSON_FLAG, report } from '../output';

export function addCheckpoint(program: Program): void {
  program
    .command('checkpoint')
    .description('commit the work, with your hooks and signing, leaving out secrets and large files')
    .requiredOption('-m, --message <subject>', 'what changed')
    .option('--why <text>', 'why')
    .option(...JSON_FLAG)
    .action(async (options) => {
      const { guard, ...checkpoint } = await createCheckpoint(
        await locateProject(program),
        options.message,
        options.why,
      );
      report(options, { ...checkpoint, violations: guard?.violations ?? [] }, checkpointLines(checkpoint, guard));
    });
}
