// The commands that inform a session: context, brief and recall. `entry.ts` runs their plain forms without this file.
import { t } from '@vscode/l10n';
import { recordReport } from '../../adapters/reported/reports';
import { sessionJson } from '../../context/session';
import { readSession } from '../../context/session-finder';
import { DEFAULT_LIMIT } from '../../recall/recall';
import { jsonOption, type Cli } from '../cli';
import { briefText } from '../show-brief';
import { contextText, readContextConfig, sessionLines } from '../show-context';
import { recallText } from '../show-recall';

export function addContext(cli: Cli): void {
  const context = cli.program
    .command('context')
    .summary(t('show how full each agent session’s context is'))
    .description(t('show how full the context of each agent session in this folder is'))
    .option('--transcript <file>', t('read this transcript instead'))
    .addOption(jsonOption())
    .action(async (options) => void cli.io.stdout.write(await contextText(cli.folder, options, cli.io)));

  context
    .command('report')
    .description(t('report the context use of a session in another harness'))
    .requiredOption('--agent <name>', t('the harness’s name'))
    .requiredOption('--session <id>', t('the session’s id'))
    .requiredOption('--tokens <n>', t('the tokens in context now'), parseDigits)
    .requiredOption('--window <n>', t('the tokens at which the harness compacts or fails'), parseDigits)
    .option('--model <name>', t('the session’s model'))
    .addOption(jsonOption())
    .action(async (options) => {
      const { root, config } = await readContextConfig(cli.folder, cli.io);
      const session = await readSession(await recordReport(root, options), config);
      if (session) cli.report({ ...context.opts(), ...options }, sessionJson(session), sessionLines(session, config));
    });
}

/** `Number` would also accept “1e3”, “0x10” and an empty string. `recordReport` rejects NaN, and names the flag. */
function parseDigits(text: string): number {
  return /^\d+$/.test(text) ? Number(text) : NaN;
}

export function addBrief(cli: Cli): void {
  cli.program
    .command('brief')
    .summary(t('print what the next session must know'))
    .description(t('print what the next session must know, in at most 8,000 bytes'))
    .addOption(jsonOption())
    .action(async (options) => void cli.io.stdout.write(await briefText(cli.folder, options)));
}

export function addRecall(cli: Cli): void {
  cli.program
    .command('recall')
    .summary(t('search the notes, decisions and history'))
    .description(t('search the notes, archives, decisions, commit messages and deleted lines'))
    .argument('[words...]', t('what to search for, in English or Chinese'))
    .option('--limit <n>', t('show at most this many results (default: {0})', DEFAULT_LIMIT))
    .addOption(jsonOption())
    .action(async (words, options) => void cli.io.stdout.write(await recallText(cli.folder, { ...options, words })));
}
