// Asks a probe whether an action happened. `curl … | grep -q paid` exits 1 both for "not paid" and for "no service", so
// the exit code alone is no answer: every command of the probe must have worked.
import { findExecutable } from '../../base/executable';
import { runShell, type ShellOptions } from '../../base/shell';

const TIMEOUT_MS = 120_000;
const SIGPIPE = 141;
/** What curl gives in place of SIGPIPE, once `grep -q` has seen enough. */
const CURL_WRITE_ERROR = 23;
const STATUS = /\nbaton-status (last|read) ([\d ]+)\n/g;

/**
 * Bash reports how each pipeline ended, and whether its output is read, as in `$(…)`, before the next command and at
 * the end of each shell. All that is left in the output is those lines and the probe's standard error.
 */
const WATCHED = `exec 19>&2 >/dev/null
baton_status() {
  local use=read
  if [ "$BASH_SUBSHELL" = 0 ] || [ -c /dev/stdout ]; then use=last; fi
  printf '\\nbaton-status %s %s\\n' "$use" "$*" >&19
}
baton_step() {
  baton_status "$@"
  if [ "\${baton_depth-}" != "$BASH_SUBSHELL" ]; then
    baton_depth=$BASH_SUBSHELL
    trap 'baton_codes="\${PIPESTATUS[*]}"; trap - DEBUG; baton_status "$baton_codes"' EXIT
  fi
}
set -T
trap 'baton_step "\${PIPESTATUS[@]}"' DEBUG
`;

/** `doubt` completes "The probe …". */
export type ProbeAnswer = { happened: boolean } | { doubt: string; output: string };

export async function askProbe(
  command: string,
  options: Pick<ShellOptions, 'cwd' | 'env' | 'signal'>,
): Promise<ProbeAnswer> {
  const bash = process.platform === 'win32' ? undefined : await findExecutable('bash');
  const { ending, exitCode, output } = await runShell(bash ? `${WATCHED}${command}` : command, {
    ...options,
    shell: bash,
    timeoutMs: TIMEOUT_MS,
  });
  const complaint = output.replace(STATUS, '').trim();
  const doubt = (why: string): ProbeAnswer => ({ doubt: why, output: complaint.slice(-2000) });
  if (ending !== 'exited' || exitCode === null) return doubt('did not finish');
  if (exitCode > 1) return doubt(`exited ${exitCode}, which says neither yes (0) nor no (1)`);

  const happened = exitCode === 0;
  const failure = failuresIn(output).find((code) => !happened || code !== CURL_WRITE_ERROR);
  if (failure !== undefined) return doubt(`may not have reached its service: one of its commands exited ${failure}`);
  if (happened) return { happened };
  if (complaint !== '') return doubt('may not have reached its service: it printed an error');
  if (!bash && /[|`]|\$\(/.test(command)) return doubt('joins several commands, and only bash tells which one failed');
  return { happened };
}

/** A 1 is an answer at the end of a pipeline. It is a failure in a command whose output another one reads. */
function failuresIn(output: string): number[] {
  return [...output.matchAll(STATUS)].flatMap(([, use, codes = '']) =>
    codes
      .split(' ')
      .map(Number)
      .filter((code, index, all) => code !== SIGPIPE && code > (use === 'last' && index === all.length - 1 ? 1 : 0)),
  );
}
