// Runs a probe to find out whether an action happened. `curl … | grep -q paid` exits 1 both for "not paid" and for "no
// service", so bash is made to report the exit code of every command, also in the scripts that the probe calls.
import path from 'node:path';
import { canExecute, findExecutable } from '../../base/executable';
import { msg, type Text } from '../../base/message';
import { readRange, withFile } from '../../base/read-range';
import { runShell, shellQuote, type ShellOptions } from '../../base/shell';

const TIMEOUT_MS = 120_000;
const SIGPIPE = 141;
/** curl exits with this instead of SIGPIPE when `grep -q` stops reading. */
const CURL_WRITE_ERROR = 23;

/** `doubt` says why the probe is inconclusive. */
export type ProbeAnswer = { happened: boolean } | { doubt: Text; output: string };

export async function askProbe(
  command: string,
  options: Pick<ShellOptions, 'cwd' | 'env' | 'signal'>,
): Promise<ProbeAnswer> {
  const bash = process.platform === 'win32' ? undefined : await findExecutable('bash');
  const { ending, exitCode, output } = await runShell(bash ? await instrumentCommand(command, options.cwd) : command, {
    ...options,
    shell: bash,
    timeoutMs: TIMEOUT_MS,
  });
  const { exits, stderr } = parseExitReports(output);
  const doubt = (why: Text): ProbeAnswer => ({ doubt: why, output: stderr.slice(-2000) });
  if (ending !== 'exited' || exitCode === null) return doubt(msg`the probe did not finish`);
  if (exitCode > 1) return doubt(msg`the probe exited ${exitCode}, which says neither yes (0) nor no (1)`);

  const happened = exitCode === 0;
  const failure = exits.find((exit) => isInconclusive(exit, happened))?.code;
  if (failure !== undefined) {
    return doubt(msg`the probe may not have reached its service: one of its commands exited ${failure}`);
  }
  if (happened) return { happened };
  if (stderr !== '') return doubt(msg`the probe may not have reached its service: it printed an error`);
  if (!bash && /[|`]|\$\(/.test(command)) {
    return doubt(msg`the probe joins several commands, and only bash can report which one failed`);
  }
  return { happened };
}

function isInconclusive({ code, isRead, isInScript }: Exit, happened: boolean): boolean {
  // A script that finally succeeds may have retried, or used a fallback.
  if (code === SIGPIPE || (happened && (isInScript || code === CURL_WRITE_ERROR))) return false;
  // Exit code 1 means "no", unless another command was reading this command's output.
  return code > (isRead ? 0 : 1);
}

/** A report has no line break, because bash would split the write there and reports could interleave. */
const REPORT = /<baton-status (command|script) (last|read) ([\d ]+)>/g;
const PATHS = /[\w./-]*\/[\w.-]+/g;
const SCRIPT_BYTES = 16_000;
const SHEBANG = /^#! *\S*\/(?:env +)?(?:ba|da)?sh((?: +-[a-z]+)?) *\n/;

/**
 * Reports before each command, after a failure and at the end of each subshell. Standard output is a device unless
 * another command reads it. Subshells inherit the ERR trap only so that bash does not optimize them away with exec.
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

/** Runs `sh -c TEXT` and `sh FILE` in an instrumented bash. */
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

interface Exit {
  code: number;
  /** Another command reads its output, through `|` or `$(…)`. */
  isRead: boolean;
  isInScript: boolean;
}

/** A bash script that runs the command, and prints only its standard error and the exit codes of its pipelines. */
async function instrumentCommand(command: string, cwd: string): Promise<string> {
  const scripts = await scriptsNamedIn(command, cwd);
  // A function takes precedence over a file of the same name.
  const calls = Array.from(
    scripts,
    ([name, flags]) => `function ${name} { "$BASH"${flags} -c "$baton_watch"'. "$0"' ${name} "$@"; }\n`,
  );
  const watch = `${SHELLS}${calls.join('')}${WATCH}`;
  const variables = `baton_in=command; export baton_watch=${shellQuote(`baton_in=script\n${watch}`)}`;
  return `exec 19>&2 >/dev/null\n${variables}\n${wrappers(['sh', 'bash', ...scripts.keys()])}${watch}${command}`;
}

/** `timeout` and `env` cannot call a shell function, so these wrappers start an instrumented bash that can. */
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

/** The shell scripts that a command refers to, directly or through other scripts, with their shebang flags. */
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

function parseExitReports(output: string): { exits: Exit[]; stderr: string } {
  const exits = [...output.matchAll(REPORT)].flatMap(([, place, use, codes = '']) =>
    codes.split(' ').map((code, index, all) => ({
      code: Number(code),
      isRead: use === 'read' || index < all.length - 1,
      isInScript: place === 'script',
    })),
  );
  return { exits, stderr: output.replace(REPORT, '').trim() };
}

/** Empty if the file is not executable. */
async function startOf(file: string): Promise<string> {
  if (!(await canExecute(file, '/'))) return '';
  const read = withFile(file, (handle) => readRange(handle, 0, SCRIPT_BYTES));
  return (await read.catch(() => '')).toString();
}
