import { describeFinding, diagnose } from '../../agent/doctor';
import { locateProject } from '../locate';
import type { Program } from '../main';
import { JSON_FLAG, report } from '../output';

export function addDoctor(program: Program): void {
  program
    .command('doctor')
    .description('show which agents are connected, and whether their hooks have fired; exit 1 if something is broken')
    .option(...JSON_FLAG)
    .action(async (options) => {
      const { connections, findings } = await diagnose(await locateProject(program));
      const agents = connections.map(({ client, missing, firedAt }) => ({
        agent: client.id,
        connected: missing.length === 0,
        fired: firedAt !== null,
        firedAt,
      }));
      report(options, { agents, findings }, findings.map(describeFinding));
      if (findings.some(({ level }) => level === 'problem')) process.exitCode = 1;
    });
}
