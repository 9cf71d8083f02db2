import { recordReport } from '../../context/report';
import { sessionJson } from '../../context/session';
import { readSession } from '../../context/session-finder';
import { jsonOption, type Cli } from '../cli';
import { contextText, locateMeter, sessionLines } from '../show-context';

export function addContext(cli: Cli): void {
  const context = cli.program
    .command('context')
    .description('show how full each of this folder’s agent sessions is')
    .option('--transcript <file>', 'read this transcript instead')
    .addOption(jsonOption())
    .action(async (options) => void cli.io.stdout.write(await contextText(cli.folder, options, cli.io)));

  context
    .command('report')
    .description('state how full a session of any other harness is')
    .requiredOption('--agent <name>', 'the harness’s name')
    .requiredOption('--session <id>', 'the session’s id')
    .requiredOption('--tokens <n>', 'the tokens in context now', wholeNumber)
    .requiredOption('--window <n>', 'the tokens at which the harness compacts or fails', wholeNumber)
    .option('--model <name>', 'the session’s model')
    .addOption(jsonOption())
    .action(async (options) => {
      const { root, config } = await locateMeter(cli.folder, cli.io);
      const session = await readSession(await recordReport(root, options), config);
      if (session) cli.report({ ...context.opts(), ...options }, sessionJson(session), sessionLines(session, config));
    });
}

/** `Number` would also take “1e3”, “0x10” and nothing at all. */
function wholeNumber(text: string): number {
  return /^\d+$/.test(text) ? Number(text) : NaN;
}
