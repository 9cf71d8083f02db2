// Starts an action's command only after it is recorded, and lets it continue if Baton is killed.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { open, rm, type FileHandle } from 'node:fs/promises';
import path from 'node:path';
import { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { temporaryName } from '../../base/atomic-file';
import { identityOf, ownNamespace } from '../../base/process';
import { markedEnvironment, processesOf, signalChild, signalIfAlive } from '../../base/process-tree';
import { readRange } from '../../base/read-range';
import type { Attempt } from '../../journal/work-records';

const PAUSE_MS = 25;
const CHUNK_BYTES = 1024 * 1024;
/** More than a log keeps. */
const KEPT_BYTES = 128 * 1024;

/**
 * Captures a command's output in an unlinked file. With a pipe, a deploy would be killed at its next write if Baton
 * died. A named file would leave unmasked secrets on disk.
 */
class Spool {
  private offset = 0;
  private kept = Buffer.alloc(0);
  private isClosing = false;
  private readonly following: Promise<void>;

  private constructor(
    private readonly handle: FileHandle,
    private readonly onBytes: (bytes: Buffer) => void,
  ) {
    this.following = this.follow();
  }

  static async open(folder: string, onBytes: (bytes: Buffer) => void): Promise<Spool> {
    const file = temporaryName(path.join(folder, 'output'));
    const handle = await open(file, 'ax+', 0o600);
    await rm(file);
    return new Spool(handle, onBytes);
  }

  get fd(): number {
    return this.handle.fd;
  }

  /** Forwards the remaining output, and returns the last `KEPT_BYTES` of it. */
  async close(): Promise<string> {
    this.isClosing = true;
    await this.following;
    await this.drain();
    await this.handle.close();
    return this.kept.toString();
  }

  private async follow(): Promise<void> {
    while (!this.isClosing) {
      await this.drain();
      await sleep(PAUSE_MS);
    }
  }

  private async drain(): Promise<void> {
    const { size } = await this.handle.stat();
    // `> /dev/stdout` truncates the file.
    if (size < this.offset) this.offset = 0;
    while (this.offset < size) {
      const bytes = await readRange(this.handle, this.offset, Math.min(size, this.offset + CHUNK_BYTES));
      if (bytes.length === 0) return;
      this.offset += bytes.length;
      this.kept = Buffer.concat([this.kept, bytes]).subarray(-KEPT_BYTES);
      this.onBytes(bytes);
    }
  }
}

/** The shell waits for a line from Baton, then executes the command. It exits silently if Baton dies first. */
const GATE = 'read -r _ <&3 && exec "$@" 3<&-';
/** Skips descriptors 4 to 18: scripts reuse low descriptors, which would close the pipe. */
const UNUSED = Array.from({ length: 15 }, () => 'ignore' as const);

export interface Launch {
  words: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Where the output is stored while the command runs. */
  folder: string;
  /** Set in the environment, to find every process that the command starts. */
  mark: string;
  /** A pipe that those processes inherit. It stays open while any of them is alive. */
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

/** The command starts only after `announce` resolves. It stays in this process group, so it can use the terminal. */
export async function launchCommand(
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
    // Windows has no gate, so the attempt is recorded before the start, and again once the process id is known.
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
