import { sessionsOfThisShell } from '../../context/agents';
import { writeBrief } from '../../handoff/brief/brief';
import { withLastSession } from '../../handoff/last-session';
import { readStatus } from '../../handoff/status';
import { locateProject } from '../locate';
import type { Program } from '../main';
import { JSON_FLAG, report } from '../output';

export function addBrief(program: Program): void {
  program
    .command('brief')
    .description('print what the next session must know, in at most 8,000 bytes')
    .option(...JSON_FLAG)
    .action(async (options) => {
      const status = await readStatus(await locateProject(program), 'whole');
      const brief = await writeBrief(await withLastSession(status, { sessions: sessionsOfThisShell() }));
      report(options, { brief, bytes: Buffer.byteLength(brief) }, [brief.trimEnd()]);
    });
}
