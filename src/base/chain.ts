// Tells whether a chain such as `npm test && npm run lint` got as far as its last command.
import { parse } from 'unbash';
import { shellQuote } from './shell';

/** Nothing is missed where one of these does not run. */
const IDLE = ['echo', 'printf', 'exit', 'true', ':'];

/** `command` for a POSIX shell, which creates `file` just before `last` starts. Undefined if it ends in no chain. */
export function markLastCommand(command: string, file: string): { command: string; last: string } | undefined {
  const script = parse(command);
  const chain = script.errors?.length ? undefined : script.commands.at(-1)?.command;
  if (chain?.type !== 'AndOr') return undefined;
  const index = chain.commands.findLastIndex(
    (part) => part.type !== 'Command' || !IDLE.includes(part.name?.value ?? ''),
  );
  const last = chain.commands[index];
  if (!last || chain.operators[index - 1] !== '&&') return undefined;
  return {
    command: `${command.slice(0, last.pos)}: >${shellQuote(file)} && ${command.slice(last.pos)}`,
    last: command.slice(last.pos, last.end),
  };
}
