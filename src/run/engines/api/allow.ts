// Whether `--allow` covers a command. It reads only the plainest shell, and all else is for the user to judge.

const BREAK = '\0';

const TOKEN = new RegExp(
  [
    /(?<separator>&&|\|\||[;|\n])/,
    /(?<blank>[ \t]+)/,
    /(?<=[ \t])(?<harmless>2>&1|[12]?> ?\/dev\/null)(?=$|[\s;|]|&&)/,
    /'(?<single>[^'\0]*)'/,
    /"(?<double>[^"$`\\\0]*)"/,
    /(?<bare>[\p{L}\p{M}\p{N}_@%+=:,./*?^~-])/u,
  ]
    .map(({ source }) => source)
    .join('|'),
  'guy',
);

/** Each command of a chain must match a pattern by itself. In a pattern, `*` stands for any words or none. */
export function isAllowed(command: string, patterns: readonly string[]): boolean {
  if (patterns.some((pattern) => pattern.trim() === command.trim())) return true;
  const shapes = patterns.flatMap((pattern) => commandsIn(pattern)?.filter((_, __, all) => all.length === 1) ?? []);
  const commands = commandsIn(command) ?? [];
  return commands.length > 0 && commands.every((words) => shapes.some((shape) => matches(words, shape)));
}

/** The words of each command. Undefined if there is more to it: a substitution, a redirection, an escape, a group. */
function commandsIn(text: string): string[][] | undefined {
  const commands: string[][] = [];
  let [words, isInWord, read] = [[] as string[], false, 0];
  for (const { 0: token, groups = {} } of `${text}\n`.matchAll(TOKEN)) {
    read += token.length;
    const part = groups.single ?? groups.double ?? groups.bare;
    if (part !== undefined) words.push((isInWord ? (words.pop() ?? '') : '') + part);
    isInWord = part !== undefined;
    if (groups.separator !== undefined && words.length > 0) {
      commands.push(words);
      words = [];
    }
  }
  return read > text.length ? commands : undefined;
}

function matches(words: readonly string[], shape: readonly string[]): boolean {
  const source = shape
    .map((word) => word.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replaceAll('*', `[^${BREAK}]*`))
    .map((word, index) => (shape[index] === '*' ? `(?:[^${BREAK}]*${BREAK})*` : word + BREAK))
    .join('');
  return new RegExp(`^${source}$`).test(words.map((word) => word + BREAK).join(''));
}
