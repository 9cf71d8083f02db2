// Starts an action's command so that it can never run unrecorded, and so that Baton's death does not harm it.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { Writable } from 'node:stream';
import spawn from 'cross-spawn';
import { identityOf, ownNamespace } from '../../base/process';
import { markedEnvironment, processesOf, signalChild, signalIfAlive } from '../../base/process-tree';
import type { Attempt } from '../../journal/work-records';
import { Spool } from './spool';

/** The shell becomes the command once it reads a line, and ends without a word if Baton dies first. */
const GATE = 'read -r _ <&3 && exec "$@" 3<&-';
/** Descriptors 4 to 18. Scripts use the low ones for their own ends, and would close the pipe. */
const UNUSED = Array.from({ length: 15 }, () => 'ignore' as const);

export interface Launch {
  words: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Holds the output while the command runs. */
  folder: string;
  /** Goes into the environment of all that the command starts. */
  mark: string;
  /** A sign of life, which they all inherit. */
  pipe: number | undefined;
  signal?: AbortSignal;
  onOutput?: (stream: 'stdout' | 'stderr', bytes: Buffer) => void;
}

export interface Ending {
  /** Null if a signal ended it. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

/** The command begins only after `announce` has resolved. It stays in this process group, and so keeps the terminal. */
export async function launch(
  { words, cwd, env, folder, mark, pipe, signal, onOutput }: Launch,
  announce: (attempt: Attempt) => Promise<unknown>,
): Promise<{ ending: Promise<Ending> }> {
  const attemptOf = (...pids: (number | undefined)[]): Attempt => ({
    processes: [process.pid, ...pids].flatMap((pid) => (pid === undefined ? [] : identityOf(pid))),
    mark,
    namespace: ownNamespace(),
  });
  const out = await Spool.open(folder, (bytes) => onOutput?.('stdout', bytes));
  const err = await Spool.open(folder, (bytes) => onOutput?.('stderr', bytes));
  const options = { cwd, env: { ...process.env, ...env, ELECTRON_RUN_AS_NODE: undefined, ...markedEnvironment(mark) } };

  let child: ChildProcess;
  if (process.platform === 'win32') {
    // With no gate, the intent goes first and the process is named after it.
    await announce(attemptOf());
    child = spawn(words[0] ?? '', words.slice(1), { ...options, stdio: ['inherit', out.fd, err.fd] });
  } else {
    child = spawn('/bin/sh', ['-c', GATE, 'baton', ...words], {
      ...options,
      stdio: ['inherit', out.fd, err.fd, 'pipe', ...(pipe === undefined ? [] : [...UNUSED, pipe])],
    });
  }
  // On Windows, cross-spawn reports exit code 1 as an error if it could not locate the program itself.
  const exited = once(child, 'exit').catch(() => undefined);
  const gate = child.stdio[3] instanceof Writable ? child.stdio[3].on('error', () => undefined) : undefined;
  try {
    await Promise.all([once(child, 'spawn'), announce(attemptOf(child.pid))]);
  } catch (error) {
    gate?.destroy();
    await Promise.allSettled([exited, out.close(), err.close()]);
    throw error;
  }
  gate?.end('\n');

  const interrupt = (): void => {
    signalChild(child, 'SIGTERM');
    for (const pid of processesOf({ leader: undefined, mark })) signalIfAlive(pid, 'SIGTERM');
  };
  if (signal?.aborted) interrupt();
  else signal?.addEventListener('abort', interrupt);
  const finish = async (): Promise<Ending> => {
    await exited;
    signal?.removeEventListener('abort', interrupt);
    return { exitCode: child.exitCode, stdout: await out.close(), stderr: await err.close() };
  };
  return { ending: finish() };
}
