// Tells a shell command whose exit status is 0 whatever the code does. In doubt, a command can fail.
import path from 'node:path';
import { parse, type ParseEntry } from 'shell-quote';

const ALWAYS_SUCCEED = new Set([':', 'true', 'echo', 'printf', 'pwd', 'date', 'whoami']);
/** At the end of a pipe, these hide the status of what feeds them. */
const FILTERS = new Set(['cat', 'tee', 'tail', 'head', 'sort', 'uniq', 'wc', 'tr', 'cut']);
const SHELLS = new Set(['sh', 'bash', 'zsh', 'dash']);
const WRAPPERS = new Set(['env', 'command', 'builtin', 'exec', 'time']);
/** With one of these anywhere, the last command need not decide. */
const MAY_END_EARLY =
  /\b(?:exit\b(?! +0\b)|(?:set|trap|source|eval|kill|return)\b|exec\b.*[;\n])|(?:^|[;&|\n])\s*\. |<<|\$\{\w+:?\?/s;

export function cannotFail(command: string): boolean {
  // The parser takes a line break for a space, and a comment for the rest of the text.
  const text = command
    .replaceAll('\\\n', ' ')
    .replace(/^\s*#.*$/gm, '')
    .trim();
  if (MAY_END_EARLY.test(text) || /#.*\n/.test(text)) return false;
  let tokens: ParseEntry[];
  try {
    tokens = parse(text.replace(/(&&|\|)\s*\n/g, '$1 ').replaceAll('\n', ';'), (name) => `$${name}`);
  } catch {
    return false;
  }
  return listSucceeds(tokens.filter((token) => typeof token === 'string' || !('comment' in token)));
}

function listSucceeds(tokens: readonly ParseEntry[]): boolean {
  const statements = splitAt(tokens, [';', '&']).filter((part) => part.tokens.length > 0);
  const last = statements.at(-1);
  const [program, status] = statements[0]?.tokens ?? [];
  const exitsAtOnce = statements[0]?.tokens.length === 2 && program === 'exit' && status === '0';
  if (!last || exitsAtOnce || operatorOf(tokens.at(-1)) === '&') return true;
  return splitAt(last.tokens, ['&&', '||']).reduce(
    (succeeds, { after, tokens: pipeline }) =>
      after === '||' ? succeeds || pipelineSucceeds(pipeline) : succeeds && pipelineSucceeds(pipeline),
    true,
  );
}

function pipelineSucceeds(tokens: readonly ParseEntry[]): boolean {
  const last = splitAt(tokens, ['|', '|&']).at(-1);
  const command = last?.tokens ?? [];
  if (operatorOf(command[0]) === '(' && operatorOf(command.at(-1)) === ')') return listSucceeds(command.slice(1, -1));
  // Writing to a file can fail.
  const writesFile = (token: ParseEntry, index: number): boolean =>
    ['>', '>>', '<'].includes(operatorOf(token) ?? '') && command[index + 1] !== '/dev/null';
  const words = command.filter((token) => typeof token === 'string');
  const start = words.findIndex((word) => !/^\w+=/.test(word) && !WRAPPERS.has(path.posix.basename(word)));
  const [program = ':', ...rest] = start < 0 ? [] : words.slice(start);
  const name = program.replace(/^(?:\/usr)?\/bin\//, '');
  if (last?.after !== undefined && FILTERS.has(name)) return true;
  if (command.some(writesFile)) return false;
  if (SHELLS.has(name)) return /^-l?c$/.test(rest[0] ?? '') && cannotFail(rest[1] ?? '');
  return ALWAYS_SUCCEED.has(name) || (name === 'exit' && rest[0] === '0');
}

/** Splits at these operators, outside parentheses. Each part says which of them it comes `after`. */
function splitAt(tokens: readonly ParseEntry[], operators: string[]): { after?: string; tokens: ParseEntry[] }[] {
  const parts: { after?: string; tokens: ParseEntry[] }[] = [{ tokens: [] }];
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    const operator = operatorOf(token) ?? '';
    depth += Number(operator.endsWith('(')) - Number(operator === ')');
    const isRedirection = operator === '&' && operatorOf(tokens[index + 1])?.startsWith('>') === true;
    if (depth === 0 && operators.includes(operator) && !isRedirection) parts.push({ after: operator, tokens: [] });
    else parts.at(-1)?.tokens.push(token);
  }
  return parts;
}

function operatorOf(token: ParseEntry | undefined): string | undefined {
  return typeof token === 'object' && 'op' in token ? token.op : undefined;
}
