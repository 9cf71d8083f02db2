// Has bash report how every pipeline of a command ended, also in the shell scripts that the command calls by name.
import path from 'node:path';
import { canExecute } from '../../base/executable';
import { readRange } from '../../base/read-range';
import { shellQuote } from '../../base/shell';
import { withFile } from '../../context/records';

/** With no line break, at which bash would split the write and let another stage’s report in. */
const REPORT = /<baton-status (command|script) (last|read) ([\d ]+)>/g;
const SHEBANG = /^#! *\S*\/(?:env +)?(?:ba|da)?sh((?: +-[a-z]+)?) *\n/;

/** Reports before each command, after a failure and at the end of each subshell. Standard output is a device unless it is being read. */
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
    trap 'baton_codes=("\${PIPESTATUS[@]}"); trap - DEBUG; IFS=" "; baton_report "\${baton_codes[*]}"' EXIT
  fi
}
set -T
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
  const scripts: string[] = [];
  for (const name of new Set(command.match(/[\w./-]*\/[\w.-]+/g))) {
    const flags = SHEBANG.exec(await startOf(path.resolve(cwd, name)))?.[1];
    if (flags === undefined) continue;
    // A function comes before the file of the same name.
    scripts.push(`function ${name} { "$BASH"${flags} -c "$baton_watch"'. "$0"' ${name} "$@"; }\n`);
  }
  const variables = `baton_in=command baton_watch=${shellQuote(`baton_in=script\n${WATCH}`)}`;
  return `exec 19>&2 >/dev/null\n${variables}\n${SHELLS}${scripts.join('')}${WATCH}${command}`;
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
  const read = withFile(file, (handle) => readRange(handle, 0, 80));
  return (await read.catch(() => '')).toString();
}
