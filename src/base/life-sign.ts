// Shows that a process lives to those who cannot see it, as from another sandbox or container.
//
// A sign is a named pipe that its owner holds open. The kernel closes it when the owner dies, and not before, however
// long the owner stalls. Asking takes only the right to read it, where a sandbox may forbid sockets and writes.
// A pipe says nothing to another kernel, and some file systems have none. So the owner also touches its sign every
// second, and there a long silence stands for death.
import { execFile } from 'node:child_process';
import { closeSync, constants, existsSync, lstatSync, openSync, readdirSync, readSync, utimesSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { BatonError, hasCode } from './errors';
import { identityOf, isLocal, runningPid, sharesKernel, withoutStartTime } from './process';

export const BEAT_MS = 1000;
const SILENCE_MS = 20_000;

/** This process's signs in the locks that it holds. */
export const heldLocks = new Set<LifeSign>();

export class LifeSign {
  private beatAt = Date.now();
  private hasStalled = false;
  private timer: NodeJS.Timeout | undefined;

  private constructor(
    private folder: string,
    readonly name: string,
    /** The pipe's descriptor. A child that inherits it keeps the sign alive. */
    public fd: number | undefined,
  ) {}

  static async create(folder: string): Promise<LifeSign> {
    const name = `${identityOf()}_${crypto.randomUUID()}`;
    const file = path.join(folder, name);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const fd = await openNewPipe(file);
    // Git passes over an empty folder as it does over a pipe.
    if (fd === undefined) await mkdir(file, { mode: 0o700 });
    return new LifeSign(folder, name, fd);
  }

  get file(): string {
    return path.join(this.folder, this.name);
  }

  /** From now on others rely on it, in the folder where it has come to lie. */
  show(folder = this.folder): void {
    this.folder = folder;
    this.timer = setInterval(() => this.beat(), BEAT_MS).unref();
  }

  close(): void {
    clearInterval(this.timer);
    if (this.fd !== undefined) closeSync(this.fd);
    this.fd = undefined;
  }

  /** Removes it with its folder, unless a child still holds the pipe. It then speaks for the children alone. */
  async leaveToChildren(): Promise<void> {
    const isPipe = this.fd !== undefined;
    this.close();
    if (isPipe && hasWriter(this.file)) await rename(this.file, path.join(this.folder, withoutStartTime(this.name)));
    else await rm(this.folder, { recursive: true, force: true });
  }

  /** Whether another process has taken this one for dead, which can happen only after a stall. */
  isLost(): boolean {
    if (Date.now() - this.beatAt > 2 * BEAT_MS) this.beat();
    return this.hasStalled && !existsSync(this.file);
  }

  private beat(): void {
    const now = new Date();
    this.hasStalled ||= now.getTime() - this.beatAt > 2 * BEAT_MS;
    this.beatAt = now.getTime();
    try {
      utimesSync(this.file, now, now);
    } catch {
      // A sign that is gone stops the next write.
    }
  }
}

/** Called just before a write, so that a process that has woken up does not overwrite the work of the next in line. */
export function requireLocksHeld(): void {
  if ([...heldLocks].some((sign) => sign.isLost())) {
    throw new BatonError('blocked', 'This process was suspended, and another took over its lock. Try again.');
  }
}

/** For the `stdio` of a child that must keep this process's locks if it is killed. */
export function lockPipes(): number[] {
  return [...heldLocks].flatMap(({ fd }) => fd ?? []);
}

/** `silent`: nothing but the age of its last beat speaks of it, and that is great. */
export function readSign(file: string): { owner: 'alive' | 'dead' | 'silent'; beat: number } {
  const identity = path.basename(file);
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return { owner: 'dead', beat: 0 };
  const beat = stats.mtimeMs;
  if (isLocal(identity)) return { owner: runningPid(identity) === undefined ? 'dead' : 'alive', beat };
  const isOpen = stats.isFIFO() ? hasWriter(file) : undefined;
  if (isOpen) return { owner: 'alive', beat };
  if (isOpen === false && sharesKernel(identity)) return { owner: 'dead', beat };
  return { owner: Math.abs(Date.now() - beat) > SILENCE_MS ? 'silent' : 'alive', beat };
}

/** The identities of those who show a sign in `folder`, and live. */
export function livingIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => readSign(path.join(folder, name)).owner === 'alive');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw error;
  }
}

/** Whether a process still runs, in whichever namespace. `lock` is one that it holds all the while. */
export function isAlive(identity: string, lock: string): boolean {
  if (isLocal(identity)) return runningPid(identity) !== undefined;
  return livingIn(lock).some((name) => name.startsWith(`${identity}_`));
}

async function openNewPipe(file: string): Promise<number | undefined> {
  // Only Linux has PID namespaces.
  if (process.platform !== 'linux') return undefined;
  try {
    // Node cannot make a pipe. The system's folders come first, since the PATH may lead into the repository.
    const env = { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` };
    await promisify(execFile)('mkfifo', ['-m', '600', path.resolve(file)], { cwd: '/', env });
    return openSync(file, constants.O_RDWR);
  } catch {
    await rm(file, { force: true });
    return undefined;
  }
}

/** An empty pipe reads as ended once nobody can write to it. Undefined if it cannot be asked. */
function hasWriter(pipe: string): boolean | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
    return readSync(fd, Buffer.alloc(1)) > 0;
  } catch (error) {
    return hasCode(error, 'EAGAIN') || undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
