// Has bash report how every pipeline of a command ended, also in the shell scripts that the command calls by name.
import path from 'node:path';
import { canExecute } from '../../base/executable';
import { readRange } from '../../base/read-range';
import { shellQuote } from '../../base/shell';
import { withFile } from '../../context/records';

/** With no line break, at which bash would split the write and let another stage’s report in. */
const REPORT = /<baton-status (command|script) (last|read) ([\d ]+)>/g;
const PATHS = /[\w./-]*\/[\w.-]+/g;
const SCRIPT_BYTES = 16_000;
const SHEBANG = /^#! *\S*\/(?:env +)?(?:ba|da)?sh((?: +-[a-z]+)?) *\n/;

/**
 * Reports before each command, after a failure and at the end of each subshell. Standard output is a device unless it
 * is being read. A subshell inherits the ERR trap only so that bash does not replace it with its one command.
 */
const WATCH = `baton_report() {
  local use=read
  if [ "$BASH_SUBSHELL" = 0 ] || [ -c /dev/stdout ]; then use=last; fi
  printf '<baton-status %s %s %s>' "$baton_in" "$use" "$1" >&19
}
baton_step() {
  local IFS=' '
  baton_report "$*"
  if [ "\${baton_depth-}" != "$BASH_SUBSHELL" ]; then
    baton_depth=$BASH_SUBSHELL
    [ "$baton_depth" = 0 ] || trap - ERR
    trap 'baton_codes=("\${PIPESTATUS[@]}"); trap - DEBUG; IFS=" "; baton_report "\${baton_codes[*]}"' EXIT
  fi
}
set -ET
trap 'baton_step "\${PIPESTATUS[@]}"' DEBUG ERR
`;

/** `sh -c TEXT` and `sh FILE` go to a watched bash. */
const SHELLS = `baton_shell() {
  case \${2-} in
    -c) "$BASH" -c "$baton_watch$3" "\${@:4}" ;;
    -* | '') command "$@" ;;
    *) "$BASH" -c "$baton_watch"'. "$0"' "\${@:2}" ;;
  esac
}
sh() { baton_shell sh "$@"; }
bash() { baton_shell bash "$@"; }
`;

export interface Exit {
  code: number;
  /** Another command reads its output, through `|` or `$(…)`. */
  isRead: boolean;
  isInScript: boolean;
}

/** Text for bash, whose only output is the reports and the command's standard error. */
export async function watched(command: string, cwd: string): Promise<string> {
  const scripts = await scriptsNamedIn(command, cwd);
  // A function comes before the file of the same name.
  const calls = Array.from(
    scripts,
    ([name, flags]) => `function ${name} { "$BASH"${flags} -c "$baton_watch"'. "$0"' ${name} "$@"; }\n`,
  );
  const watch = `${SHELLS}${calls.join('')}${WATCH}`;
  const variables = `baton_in=command; export baton_watch=${shellQuote(`baton_in=script\n${watch}`)}`;
  return `exec 19>&2 >/dev/null\n${variables}\n${wrappers(['sh', 'bash', ...scripts.keys()])}${watch}${command}`;
}

/** `timeout` and `env` know no functions, so in place of one they start a watched bash that does. */
function wrappers(functions: readonly string[]): string {
  return `baton_wrap() {
  local at
  for ((at = 2; at <= $#; at++)); do
    case \${!at} in
      ${functions.join(' | ')}) command "\${@:1:at-1}" "$BASH" -c "$baton_watch"'"$@"' bash "\${@:at}"; return ;;
      -* | *=* | [0-9]*) ;;
      *) break ;;
    esac
  done
  command "$@"
}
timeout() { baton_wrap timeout "$@"; }
env() { baton_wrap env "$@"; }
`;
}

/** The shell scripts that a command names, and those that they name, each with the flags of its first line. */
async function scriptsNamedIn(command: string, cwd: string): Promise<Map<string, string>> {
  const scripts = new Map<string, string>();
  const names = new Set(command.match(PATHS));
  for (const name of names) {
    const text = await startOf(path.resolve(cwd, name));
    const flags = SHEBANG.exec(text)?.[1];
    if (flags === undefined) continue;
    scripts.set(name, flags);
    for (const inner of text.match(PATHS) ?? []) {
      // As in `"$(dirname "$0")/other.sh"`.
      names.add(inner).add(`${path.posix.dirname(name)}/${path.posix.basename(inner)}`);
    }
  }
  return scripts;
}

export function readWatched(output: string): { exits: Exit[]; stderr: string } {
  const exits = [...output.matchAll(REPORT)].flatMap(([, place, use, codes = '']) =>
    codes.split(' ').map((code, index, all) => ({
      code: Number(code),
      isRead: use === 'read' || index < all.length - 1,
      isInScript: place === 'script',
    })),
  );
  return { exits, stderr: output.replace(REPORT, '').trim() };
}

/** Empty for what is no program. */
async function startOf(file: string): Promise<string> {
  if (!(await canExecute(file, '/'))) return '';
  const read = withFile(file, (handle) => readRange(handle, 0, SCRIPT_BYTES));
  return (await read.catch(() => '')).toString();
}
