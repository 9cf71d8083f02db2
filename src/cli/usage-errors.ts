// Commander's usage errors, in the user's language.
import { Command, type Argument, type Option } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import { commonEnds } from '../base/text';

/** Commander has no option to translate its errors, so this overrides the undocumented methods that report them. */
export class LocalizedCommand extends Command {
  override createCommand(name?: string): Command {
    return new LocalizedCommand(name);
  }

  unknownCommand(): never {
    const [name = ''] = this.args;
    const known = this.commands.map((command) => command.name());
    this.error(t("error: unknown command '{0}'", name) + suggestion(name, known));
  }

  unknownOption(flag: string): never {
    const known = ['--help', ...this.options.flatMap(({ long }) => long ?? [])];
    const hint = flag.startsWith('-C') ? `\n${t('Put it before the command: baton -C DIR COMMAND')}` : undefined;
    this.error(t("error: unknown option '{0}'", flag) + (hint ?? suggestion(flag, known)));
  }

  missingArgument(name: string): never {
    this.error(t("error: missing required argument '{0}'", name));
  }

  optionMissingArgument({ flags }: Option): never {
    this.error(t("error: option '{0}' needs a value", flags));
  }

  missingMandatoryOptionValue({ flags }: Option): never {
    this.error(t("error: missing required option '{0}'", flags));
  }

  _conflictingOption(option: Option, other: Option): never {
    this.error(t("error: option '{0}' cannot be used with option '{1}'", option.flags, other.flags));
  }

  _excessArguments({ length }: string[]): never {
    this.error(t('error: too many arguments. Expected {0} but got {1}.', this.registeredArguments.length, length));
  }

  _callParseArg(target: Option | Argument, value: string, previous: unknown): unknown {
    const choices = target.argChoices;
    if (!choices || choices.includes(value)) return target.parseArg?.(value, previous);
    const name = 'flags' in target ? target.flags : target.name();
    this.error(t("error: invalid value '{0}' for '{1}'. Use one of: {2}.", value, name, choices.join(', ')));
  }
}

/** Suggests the names that differ from `typed` in at most two adjacent characters. */
function suggestion(typed: string, names: readonly string[]): string {
  const similar = names.filter((name) => {
    const { head, tail } = commonEnds(Array.from(typed), Array.from(name));
    return head + tail >= Math.max(typed.length, name.length, 4) - 2;
  });
  return similar.length > 0 ? `\n${t('(Did you mean {0}?)', similar.join(', '))}` : '';
}
