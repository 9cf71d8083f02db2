// Runs a project's shell command so that a cancel or a timeout ends everything that it started.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { markedEnvironment, signalTree } from './process-tree';
import { cmdQuote, withCmdProgram } from './windows-shells';

const KEPT_CHARACTERS = 4_000_000;
const GRACE_MS = 1500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface ShellOptions {
  cwd: string;
  timeoutMs: number;
  /** In place of the system's own. */
  shell?: string;
  /** Added to the environment. */
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  onOutput?: (text: string) => void;
  /** Gets the leader of the command's process group. */
  onStart?: (pid: number) => void;
}

/** How a caller follows a command, and cancels it. */
export type Watching = Pick<ShellOptions, 'signal' | 'onOutput' | 'onStart'>;

export interface ShellResult {
  ending: 'exited' | 'cancelled' | 'timed-out';
  /** Null if a signal ended the command. */
  exitCode: number | null;
  /** Standard output and error as they arrived; the end of it, if there was a great deal. */
  output: string;
  durationMs: number;
}

export function runShell(
  command: string,
  { cwd, timeoutMs, shell, env, signal, onOutput, onStart }: ShellOptions,
): Promise<ShellResult> {
  return new Promise((resolve, reject) => {
    const started = Date.now();
    const mark = randomUUID();
    const child = spawn(process.platform === 'win32' && shell === undefined ? withCmdProgram(command) : command, {
      cwd,
      shell: shell ?? true,
      detached: process.platform !== 'win32',
      windowsHide: true,
      stdio: ['ignore', 'pipe', 'pipe'],
      // The editor's own flag would turn any Electron program under test into plain Node.
      env: { ...process.env, ...env, ELECTRON_RUN_AS_NODE: undefined, ...markedEnvironment(mark) },
    });
    if (child.pid !== undefined) onStart?.(child.pid);
    let ending: ShellResult['ending'] = 'exited';
    let output = '';
    let signalled: number[] = [];
    const kill = (): void => {
      // On Windows the first signal is final, and the id may be another process's by now.
      if (process.platform !== 'win32') signalTree({ leader: child.pid, mark }, 'SIGKILL', signalled);
    };
    const timers = [setTimeout(stop, Math.min(timeoutMs, LONGEST_TIMER_MS), 'timed-out')];
    const cancel = (): void => stop('cancelled');

    function stop(reason: ShellResult['ending']): void {
      ending = reason;
      signalled = signalTree({ leader: child.pid, mark }, 'SIGTERM');
      timers.push(setTimeout(kill, GRACE_MS), setTimeout(abandon, 3 * GRACE_MS));
    }

    /** What cannot be ended, such as another user's process, must not keep Baton waiting. */
    function abandon(): void {
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
      child.unref();
      tidy();
      resolve({ ending, exitCode: null, output, durationMs: Date.now() - started });
    }

    function tidy(): void {
      timers.forEach(clearTimeout);
      signal?.removeEventListener('abort', cancel);
    }

    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        output += text;
        if (output.length > 2 * KEPT_CHARACTERS) output = output.slice(-KEPT_CHARACTERS);
        onOutput?.(text);
      });
    }
    child.on('error', (error) => {
      tidy();
      reject(error);
    });
    // A server left in the background holds the pipes open for ever.
    child.on('exit', () => {
      timers.push(setTimeout(() => [child.stdout, child.stderr].forEach((stream) => stream.destroy()), GRACE_MS));
    });
    child.on('close', (exitCode) => {
      tidy();
      if (ending !== 'exited') kill();
      resolve({ ending, exitCode, output, durationMs: Date.now() - started });
    });
    if (signal?.aborted) cancel();
    else signal?.addEventListener('abort', cancel);
  });
}

/** cmd.exe gives 9009 only from within a batch file. Otherwise it exits 1, and its English message is all that tells. */
export function isCommandNotFound(
  { exitCode, output }: Pick<ShellResult, 'exitCode' | 'output'>,
  platform = process.platform,
): boolean {
  if (exitCode === 127 || exitCode === 9009) return true;
  return platform === 'win32' && exitCode === 1 && /^'.+' is not recognized as an internal or external/m.test(output);
}

/** One word for a POSIX shell. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Text for `runShell` that passes each word on unchanged. */
export function commandLine(words: readonly string[], platform = process.platform): string {
  return words.map(platform === 'win32' ? cmdQuote : shellQuote).join(' ');
}
