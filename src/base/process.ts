// Names a process so that it can be told, later, from another that has been given the same id.
import { readFileSync, readlinkSync } from 'node:fs';
import { hasCode } from './errors';

const UNKNOWN = 'unknown';
const ZOMBIE = 'dead';

/** Where a process id means something: one PID namespace of one running kernel. */
interface Host {
  kernel: string;
  namespace: string;
  /** A sandbox may have no `/proc`, or that of the namespace around it, in which the same ids are other processes. */
  hasOwnProc: boolean;
}

let host: Host | undefined;

/** Safe in a file name. `pid` is of this namespace. */
export function identityOf(pid = process.pid): string {
  const { kernel, namespace } = ownHost();
  return `${pid}_${startTimeOf(pid)}_@${kernel}-${namespace}`;
}

/** The process's id, if it runs in this namespace and so can be signalled. For one that may be elsewhere, ask `isAlive`. */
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

/** Whether it ran on this kernel, since this boot. */
export function sharesKernel(identity: string): boolean {
  const [kernel] = hostOf(identity);
  return kernel !== UNKNOWN && kernel === ownHost().kernel;
}

/** Whether `runningPid` is the whole truth about it. */
export function isLocal(identity: string): boolean {
  const { namespace, hasOwnProc } = ownHost();
  // The number of a namespace that has ended is given out again, and only a start time tells their processes apart.
  const isToldApart = process.platform !== 'linux' || (hasOwnProc && identity.split('_')[1] !== UNKNOWN);
  return sharesKernel(identity) && hostOf(identity)[1] === namespace && isToldApart;
}

/** An identity that its process id cannot settle, in any namespace. */
export function withoutStartTime(identity: string): string {
  return identity.replace(/_[^_]*/, `_${UNKNOWN}`);
}

/** Empty on systems that have only one. */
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

/** An identity that version 0.1.0 stored names no host, and is taken to be of this one. */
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
