// Quotes shell commands, and runs them so that a cancel or a timeout ends everything that they started.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { BatonError } from './errors';
import { msg, type Text } from './message';
import { markedEnvironment, signalTree } from './process-tree';

const KEPT_CHARACTERS = 4_000_000;
const GRACE_MS = 1500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface ShellOptions {
  cwd: string;
  timeoutMs: number;
  /** Replaces the system's default shell. */
  shell?: string;
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  onOutput?: (text: Text) => void;
  /** Receives the leader of the command's process group. */
  onStart?: (pid: number) => void;
}

/** How a caller observes and cancels a command. */
export type ShellControls = Pick<ShellOptions, 'signal' | 'onOutput' | 'onStart'>;

export interface ShellResult {
  ending: 'exited' | 'cancelled' | 'timed-out';
  /** Null if a signal ended the command. */
  exitCode: number | null;
  /** Standard output and error, interleaved. Only the end is kept of very long output. */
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
      // The editor's ELECTRON_RUN_AS_NODE would turn any Electron program under test into plain Node.
      env: { ...process.env, ...env, ELECTRON_RUN_AS_NODE: undefined, ...markedEnvironment(mark) },
    });
    if (child.pid !== undefined) onStart?.(child.pid);
    let ending: ShellResult['ending'] = 'exited';
    let output = '';
    let signalled: number[] = [];
    const kill = (): void => {
      // On Windows the first signal is final, and the id may belong to another process by now.
      if (process.platform !== 'win32') signalTree({ leader: child.pid, mark }, 'SIGKILL', signalled);
    };
    const timers = [setTimeout(stop, Math.min(timeoutMs, LONGEST_TIMER_MS), 'timed-out')];
    const cancel = (): void => stop('cancelled');

    function stop(reason: ShellResult['ending']): void {
      ending = reason;
      signalled = signalTree({ leader: child.pid, mark }, 'SIGTERM');
      timers.push(setTimeout(kill, GRACE_MS), setTimeout(abandon, 3 * GRACE_MS));
    }

    /** A process that cannot be ended, such as another user's, must not keep Baton waiting. */
    function abandon(): void {
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
      child.unref();
      cleanUp();
      resolve({ ending, exitCode: null, output, durationMs: Date.now() - started });
    }

    function cleanUp(): void {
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
      cleanUp();
      reject(error);
    });
    // A server that was left in the background would hold the pipes open forever.
    child.on('exit', () => {
      timers.push(setTimeout(() => [child.stdout, child.stderr].forEach((stream) => stream.destroy()), GRACE_MS));
    });
    child.on('close', (exitCode) => {
      cleanUp();
      if (ending !== 'exited') kill();
      resolve({ ending, exitCode, output, durationMs: Date.now() - started });
    });
    if (signal?.aborted) cancel();
    else signal?.addEventListener('abort', cancel);
  });
}

/** cmd.exe exits 9009 only in a batch file. Otherwise it exits 1, and only its English message shows the cause. */
export function isCommandNotFound(
  { exitCode, output }: Pick<ShellResult, 'exitCode' | 'output'>,
  platform = process.platform,
): boolean {
  if (exitCode === 127 || exitCode === 9009) return true;
  return platform === 'win32' && exitCode === 1 && /^'.+' is not recognized as an internal or external/m.test(output);
}

/** Quotes one argument for a POSIX shell. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Builds a command for `runShell` that passes each argument unchanged. */
export function commandLine(words: readonly string[], platform = process.platform): string {
  return words.map(platform === 'win32' ? cmdQuote : shellQuote).join(' ');
}

/** Quotes one argument for cmd.exe, as in a feature's `verify` command. To start a program, use cross-spawn. */
function cmdQuote(word: string): string {
  if (/[\r\n]/.test(word)) {
    throw new BatonError('usage', msg`An argument cannot contain a line break on Windows. Put the text in a file.`);
  }
  if (/^[\w@+=:,./\\-]+$/.test(word)) return word;
  // Backslashes are special only before a quote. Quotes stay paired, so that a batch file can forward the argument.
  const quoted = (part: string): string => `"${part.replace(/\\+(?="|$)/g, '$&$&').replaceAll('"', '""')}"`;
  // Variables are expanded within quotes too, and a caret escapes only outside them.
  const parts = word.split('%').map((part) => part && quoted(part));
  return parts.join('^%') || '""';
}

/**
 * cmd.exe treats the slash in `./gradlew test` as an option. A name like `./test.sh` is not converted, because Windows
 * would open it with another program and report success.
 */
export function withCmdProgram(command: string): string {
  return command.replace(/^(?:[\w.-]+\/)+[\w-]+(?:\.(?:exe|cmd|bat))?(?=\s|$)/i, (name) => name.replaceAll('/', '\\'));
}

/** Without `&`, PowerShell treats a quoted path as a string to print. Typographic quotes also end a string. */
export function powerShellCall(program: string): string {
  return `& '${program.replace(/['\u2018-\u201b]/g, '$&$&')}'`;
}

/** A path for a batch file. cmd.exe reads it in the console's code page, so a variable replaces the user's folder. */
export function inBatchFile(file: string, env: NodeJS.ProcessEnv = process.env): string {
  const plain = (text: string): string => text.replaceAll('%', '%%');
  for (const name of ['LOCALAPPDATA', 'APPDATA', 'USERPROFILE']) {
    const folder = env[name];
    if (folder && file.toLowerCase().startsWith(`${folder.toLowerCase()}\\`)) {
      return `%${name}%${plain(file.slice(folder.length))}`;
    }
  }
  return plain(file);
}

/** A path for a POSIX shell, Git Bash included. */
export function posixWord(file: string, platform = process.platform): string {
  return shellQuote(platform === 'win32' ? file.replaceAll('\\', '/') : file);
}
