// `baton --help`, and the help of each command.
import { Help, type Argument, type CommandUnknownOpts, type Option } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import { widthOf } from '../base/text';
import type { Cli } from './cli';

/** Call this before the commands are added, since they inherit these settings. */
export function configureHelp({ program, io }: Cli): void {
  const titles: Record<string, string> = {
    'Usage:': t('Usage:'),
    'Arguments:': t('Arguments:'),
    'Options:': t('Options:'),
    'Commands:': t('Commands:'),
  };
  program
    .description(t('Keeps a coding agent’s long task on course across context windows.'))
    .helpOption('-h, --help', t('show this help'))
    .helpCommand('help [command]', t('show the help of a command'))
    .showHelpAfterError(t('Add --help for usage.'))
    .configureHelp({
      styleTitle: (title) => titles[title] ?? title,
      displayWidth: widthOf,
      optionDescription: withChoices,
      argumentDescription: withChoices,
      formatHelp: (command, help) =>
        command.parent ? Help.prototype.formatHelp.call(help, command, help) : overview(command),
    })
    .configureOutput({ writeOut: (text) => io.stdout.write(text), writeErr: (text) => io.stderr.write(text) });
}

function withChoices({ description, argChoices }: Option | Argument): string {
  return argChoices ? t('{0} (choices: {1})', description, argChoices.join(', ')) : description;
}

function overview(program: CommandUnknownOpts): string {
  const row = (term: string, description: string): string => `  ${term.padEnd(15)}${description}`;
  const titles = new Set(program.commands.map((command) => command.helpGroup()));
  const groups = Array.from(titles, (title, index) => {
    const commands = program.commands.filter((command) => command.helpGroup() === title);
    return index === 0
      ? [title, ...commands.map((command) => row(command.name(), command.summary() || command.description()))]
      : [title, `  ${commands.map((command) => command.name()).join(', ')}`];
  });
  return [
    [`${t('Usage:')} baton [-C <dir>] <command> [options]`],
    [program.description()],
    ...groups,
    [t('Options:'), ...program.options.map(({ flags, description }) => row(flags, description))],
    [t('Run `baton COMMAND --help` to see what a command does, and its options.')],
  ]
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}
