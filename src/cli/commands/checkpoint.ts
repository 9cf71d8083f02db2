import { createCheckpoint } from '../../handoff/checkpoint';
import { findSessions } from '../../handoff/choose-session';
import { checkpointLines } from '../../handoff/report';
import { jsonOption, type Cli } from '../cli';
import { ALL, EXCLUDE, INCLUDE, selectionFrom } from '../flags';

export function addCheckpoint(cli: Cli): void {
  cli.program
    .command('checkpoint')
    .description('commit the session’s work, with your hooks and signing, leaving out secrets and large files')
    .requiredOption('-m, --message <subject>', 'what changed')
    .option('--why <text>', 'why')
    .option('--session <id>', 'the session whose work to commit (default: this shell’s, else the most recently active)')
    .addOption(INCLUDE)
    .addOption(EXCLUDE)
    .addOption(ALL)
    .addOption(jsonOption())
    .action(async (options) => {
      const project = await cli.project();
      const { guard, ...checkpoint } = await createCheckpoint(project, {
        subject: options.message,
        why: options.why,
        ...(await findSessions(project, options.session)),
        ...(await selectionFrom(cli, project, options)),
      });
      cli.report(options, { ...checkpoint, violations: guard?.violations ?? [] }, checkpointLines(checkpoint, guard));
    });
}
