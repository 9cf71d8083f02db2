import { createCheckpoint } from '../../handoff/checkpoint';
import { findSessions } from '../../handoff/choose-session';
import { checkpointLines } from '../../handoff/report';
import { locateProject } from '../locate';
import type { Program } from '../main';
import { JSON_FLAG, report } from '../output';
import { ALL, EXCLUDE, INCLUDE, selectionFrom } from '../selection-flags';

export function addCheckpoint(program: Program): void {
  program
    .command('checkpoint')
    .description('commit the session’s work, with your hooks and signing, leaving out secrets and large files')
    .requiredOption('-m, --message <subject>', 'what changed')
    .option('--why <text>', 'why')
    .option('--session <id>', 'the session whose work to commit (default: this shell’s, else the most recently active)')
    .addOption(INCLUDE)
    .addOption(EXCLUDE)
    .addOption(ALL)
    .option(...JSON_FLAG)
    .action(async (options) => {
      const project = await locateProject(program);
      const { guard, ...checkpoint } = await createCheckpoint(project, {
        subject: options.message,
        why: options.why,
        ...(await findSessions(project, options.session)),
        ...(await selectionFrom(program, project, options)),
      });
      report(options, { ...checkpoint, violations: guard?.violations ?? [] }, checkpointLines(checkpoint, guard));
    });
}
