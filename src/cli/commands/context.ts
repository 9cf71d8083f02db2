import { recordReport } from '../../context/report';
import { sessionJson } from '../../context/session';
import { readSession } from '../../context/session-finder';
import type { Program } from '../main';
import { JSON_FLAG, report } from '../output';
import { contextText, locateMeter, sessionLines } from '../show-context';

export function addContext(program: Program): void {
  const context = program
    .command('context')
    .description('show how full each of this folder’s agent sessions is')
    .option('--transcript <file>', 'read this transcript instead')
    .option(...JSON_FLAG)
    .action(async (options) => void process.stdout.write(await contextText(program.opts().C, options)));

  context
    .command('report')
    .description('state how full a session of any other harness is')
    .requiredOption('--agent <name>', 'the harness’s name')
    .requiredOption('--session <id>', 'the session’s id')
    .requiredOption('--tokens <n>', 'the tokens in context now', wholeNumber)
    .requiredOption('--window <n>', 'the tokens at which the harness compacts or fails', wholeNumber)
    .option('--model <name>', 'the session’s model')
    .option(...JSON_FLAG)
    .action(async (options) => {
      const { root, config } = await locateMeter(program.opts().C);
      const session = await readSession(await recordReport(root, options), config);
      if (session) report({ ...context.opts(), ...options }, sessionJson(session), sessionLines(session, config));
    });
}

/** `Number` would also take “1e3”, “0x10” and nothing at all. */
function wholeNumber(text: string): number {
  return /^\d+$/.test(text) ? Number(text) : NaN;
}
