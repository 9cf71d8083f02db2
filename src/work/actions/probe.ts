// Asks a probe whether an action happened. `curl … | grep -q paid` exits 1 both for "not paid" and for "no service", so
// the exit code alone is no answer: every command of the probe must have worked.
import { findExecutable } from '../../base/executable';
import { runShell, type ShellOptions } from '../../base/shell';
import { readWatched, watched, type Exit } from './watched-shell';

const TIMEOUT_MS = 120_000;
const SIGPIPE = 141;
/** What curl gives in place of SIGPIPE, once `grep -q` has seen enough. */
const CURL_WRITE_ERROR = 23;

/** `doubt` completes "The probe …". */
export type ProbeAnswer = { happened: boolean } | { doubt: string; output: string };

export async function askProbe(
  command: string,
  options: Pick<ShellOptions, 'cwd' | 'env' | 'signal'>,
): Promise<ProbeAnswer> {
  const bash = process.platform === 'win32' ? undefined : await findExecutable('bash');
  const { ending, exitCode, output } = await runShell(bash ? await watched(command, options.cwd) : command, {
    ...options,
    shell: bash,
    timeoutMs: TIMEOUT_MS,
  });
  const { exits, stderr } = readWatched(output);
  const doubt = (why: string): ProbeAnswer => ({ doubt: why, output: stderr.slice(-2000) });
  if (ending !== 'exited' || exitCode === null) return doubt('did not finish');
  if (exitCode > 1) return doubt(`exited ${exitCode}, which says neither yes (0) nor no (1)`);

  const happened = exitCode === 0;
  const failure = exits.find((exit) => castsDoubt(exit, happened))?.code;
  if (failure !== undefined) return doubt(`may not have reached its service: one of its commands exited ${failure}`);
  if (happened) return { happened };
  if (stderr !== '') return doubt('may not have reached its service: it printed an error');
  if (!bash && /[|`]|\$\(/.test(command)) return doubt('joins several commands, and only bash tells which one failed');
  return { happened };
}

function castsDoubt({ code, isRead, isInScript }: Exit, happened: boolean): boolean {
  // A script that says yes in the end may have tried again, or elsewhere.
  if (code === SIGPIPE || (happened && (isInScript || code === CURL_WRITE_ERROR))) return false;
  // A 1 is an answer, unless the answer was to be the command's output.
  return code > (isRead ? 0 : 1);
}
