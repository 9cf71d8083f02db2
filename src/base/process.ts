// Determines whether a process is still running: by its identity, which includes its start time because ids are reused,
// or by its heartbeat if it is in another sandbox or container.
import { execFile } from 'node:child_process';
import {
  closeSync,
  constants,
  existsSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  utimesSync,
} from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { BatonError, hasCode } from './errors';
import { msg } from './message';

const UNKNOWN = 'unknown';
const ZOMBIE = 'dead';

/** The scope of a process id: one PID namespace of one running kernel. */
interface Host {
  kernel: string;
  namespace: string;
  /** A sandbox may have no `/proc`, or that of the parent namespace, where the same ids are other processes. */
  hasOwnProc: boolean;
}

let host: Host | undefined;

/** The result is safe in a file name. `pid` must be in this namespace. */
export function identityOf(pid = process.pid): string {
  const { kernel, namespace } = ownHost();
  return `${pid}_${startTimeOf(pid)}_@${kernel}-${namespace}`;
}

/** The process's id, if it runs in this namespace and can be signalled. For other namespaces, use `isAlive`. */
export function runningPid(identity: string): number | undefined {
  const [id, started] = identity.split('_');
  const pid = Number(id);
  const [kernel, namespace] = hostOf(identity);
  if (!(pid > 0) || kernel !== ownHost().kernel || namespace !== ownHost().namespace) return undefined;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (!hasCode(error, 'EPERM')) return undefined;
  }
  const now = startTimeOf(pid);
  return now !== ZOMBIE && (now === UNKNOWN || started === UNKNOWN || now === started) ? pid : undefined;
}

/** Whether the process ran on this kernel, since this boot. */
function sharesKernel(identity: string): boolean {
  const [kernel] = hostOf(identity);
  return kernel !== UNKNOWN && kernel === ownHost().kernel;
}

/** Whether `runningPid` gives a reliable answer for this process. */
export function isLocal(identity: string): boolean {
  const { namespace, hasOwnProc } = ownHost();
  // Namespace numbers are reused, so only a start time distinguishes their processes.
  const isUnambiguous = process.platform !== 'linux' || (hasOwnProc && identity.split('_')[1] !== UNKNOWN);
  return sharesKernel(identity) && hostOf(identity)[1] === namespace && isUnambiguous;
}

/** Removes the start time, so that `isLocal` is false and only the heartbeat decides whether it is alive. */
function withoutStartTime(identity: string): string {
  return identity.replace(/_[^_]*/, `_${UNKNOWN}`);
}

/** The PID namespace. Empty on systems without namespaces. */
export function ownNamespace(): string {
  return orEmpty(() => readlinkSync('/proc/self/ns/pid'));
}

/** The fields of `/proc/PID/stat` from the state on; none where the system has no `/proc`. */
export function statFields(pid: number): string[] {
  const stat = readProcFile(pid, 'stat');
  return stat ? stat.slice(stat.lastIndexOf(')') + 2).split(' ') : [];
}

export function readProcFile(pid: number, name: string): string {
  return ownHost().hasOwnProc ? orEmpty(() => readFileSync(`/proc/${pid}/${name}`, 'latin1')) : '';
}

function startTimeOf(pid: number): string {
  const fields = statFields(pid);
  return fields[0] === 'Z' ? ZOMBIE : (fields[19] ?? UNKNOWN);
}

/** Identities from version 0.1.0 have no host, and are treated as local. */
function hostOf(identity: string): [kernel: string, namespace: string] {
  const [, kernel = ownHost().kernel, namespace = ownHost().namespace] = /_@(\w+)-(\d*)/.exec(identity) ?? [];
  return [kernel, namespace];
}

function ownHost(): Host {
  return (host ??= {
    kernel:
      process.platform === 'linux'
        ? orEmpty(() => readFileSync('/proc/sys/kernel/random/boot_id', 'latin1')).replace(/\W/g, '') || UNKNOWN
        : process.platform,
    namespace: ownNamespace().replace(/\D/g, ''),
    hasOwnProc: orEmpty(() => readlinkSync('/proc/self')) === String(process.pid),
  });
}

function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

export const HEARTBEAT_MS = 1000;
const STALE_MS = 20_000;

/** The heartbeats of the locks that this process holds. */
export const heldLocks = new Set<Heartbeat>();

/**
 * Proves that a process is alive to processes that cannot see it. It is a named pipe that its owner holds open. The
 * kernel closes it only when the owner dies. Checking it needs only read access, which even a strict sandbox has.
 * Pipes do not work across kernels, and some file systems have none. So the owner also touches the file every second,
 * and in those cases an owner with a stale heartbeat is treated as dead.
 */
export class Heartbeat {
  private beatAt = Date.now();
  private hasStalled = false;
  private timer: NodeJS.Timeout | undefined;

  private constructor(
    private folder: string,
    readonly name: string,
    /** The pipe's descriptor. A child process that inherits it keeps the heartbeat alive. */
    public fd: number | undefined,
  ) {}

  static async create(folder: string): Promise<Heartbeat> {
    const name = `${identityOf()}_${crypto.randomUUID()}`;
    const file = path.join(folder, name);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const fd = await openNewPipe(file);
    // The fallback is an empty folder, because git ignores that as it ignores a pipe.
    if (fd === undefined) await mkdir(file, { mode: 0o700 });
    return new Heartbeat(folder, name, fd);
  }

  get file(): string {
    return path.join(this.folder, this.name);
  }

  /** Starts touching the file. `folder` is its new folder, if it has been moved. */
  start(folder = this.folder): void {
    this.folder = folder;
    this.timer = setInterval(() => this.beat(), HEARTBEAT_MS).unref();
  }

  close(): void {
    clearInterval(this.timer);
    if (this.fd !== undefined) closeSync(this.fd);
    this.fd = undefined;
  }

  /** Removes the heartbeat and its folder. If a child still holds the pipe, it stays and represents the children. */
  async leaveToChildren(): Promise<void> {
    const isPipe = this.fd !== undefined;
    this.close();
    if (isPipe && hasWriter(this.file)) await rename(this.file, path.join(this.folder, withoutStartTime(this.name)));
    else await rm(this.folder, { recursive: true, force: true });
  }

  /** Whether another process has treated this one as dead, which can happen only after a stall. */
  isLost(): boolean {
    if (Date.now() - this.beatAt > 2 * HEARTBEAT_MS) this.beat();
    return this.hasStalled && !existsSync(this.file);
  }

  private beat(): void {
    const now = new Date();
    this.hasStalled ||= now.getTime() - this.beatAt > 2 * HEARTBEAT_MS;
    this.beatAt = now.getTime();
    try {
      utimesSync(this.file, now, now);
    } catch {
      // If the file is gone, `requireLocksHeld` stops the next write.
    }
  }
}

/** Call this just before a write, so that a process that was suspended does not overwrite the next owner's work. */
export function requireLocksHeld(): void {
  if ([...heldLocks].some((heartbeat) => heartbeat.isLost())) {
    throw new BatonError('blocked', msg`This process was suspended, and another took over its lock. Try again.`);
  }
}

/** For the `stdio` of a child that must keep this process's locks if it is killed. */
export function lockPipes(): number[] {
  return [...heldLocks].flatMap(({ fd }) => fd ?? []);
}

/** `stale`: the only evidence is the time of the last beat, and that is old. */
export function readHeartbeat(file: string): { owner: 'alive' | 'dead' | 'stale'; beat: number } {
  const identity = path.basename(file);
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return { owner: 'dead', beat: 0 };
  const beat = stats.mtimeMs;
  if (isLocal(identity)) return { owner: runningPid(identity) === undefined ? 'dead' : 'alive', beat };
  const isOpen = stats.isFIFO() ? hasWriter(file) : undefined;
  if (isOpen) return { owner: 'alive', beat };
  if (isOpen === false && sharesKernel(identity)) return { owner: 'dead', beat };
  return { owner: Math.abs(Date.now() - beat) > STALE_MS ? 'stale' : 'alive', beat };
}

/** The identities of the live processes that have a heartbeat in `folder`. */
export function liveOwnersIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => readHeartbeat(path.join(folder, name)).owner === 'alive');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw error;
  }
}

/** Whether a process still runs, in any namespace. `lock` is a lock that the process holds the whole time. */
export function isAlive(identity: string, lock: string): boolean {
  if (isLocal(identity)) return runningPid(identity) !== undefined;
  return liveOwnersIn(lock).some((name) => name.startsWith(`${identity}_`));
}

async function openNewPipe(file: string): Promise<number | undefined> {
  // Only Linux has PID namespaces.
  if (process.platform !== 'linux') return undefined;
  try {
    // Node cannot create a named pipe. System folders come first, because the PATH may point into the repository.
    const env = { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` };
    await promisify(execFile)('mkfifo', ['-m', '600', path.resolve(file)], { cwd: '/', env });
    return openSync(file, constants.O_RDWR);
  } catch {
    await rm(file, { force: true });
    return undefined;
  }
}

/** Reading an empty pipe gives end-of-file once it has no writer. Undefined if the pipe cannot be read. */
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
