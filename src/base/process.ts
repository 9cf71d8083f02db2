// Names a process so that it can be told, later, from another that has been given the same id.
import { readFileSync } from 'node:fs';
import { hasCode } from './errors';

const UNKNOWN = 'unknown';
const ZOMBIE = 'dead';

/** Safe in a file name. */
export function identityOf(pid = process.pid): string {
  return `${pid}_${startTimeOf(pid)}`;
}

/** The process's id, if it still runs. */
export function runningPid(identity: string): number | undefined {
  const [id, started] = identity.split('_');
  const pid = Number(id);
  if (!(pid > 0)) return undefined;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (!hasCode(error, 'EPERM')) return undefined;
  }
  const now = startTimeOf(pid);
  return now !== ZOMBIE && (now === UNKNOWN || started === UNKNOWN || now === started) ? pid : undefined;
}

/** The fields of `/proc/PID/stat` from the state on; none where the system has no `/proc`. */
export function statFields(pid: number): string[] {
  const stat = readProcFile(pid, 'stat');
  return stat ? stat.slice(stat.lastIndexOf(')') + 2).split(' ') : [];
}

export function readProcFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}

function startTimeOf(pid: number): string {
  const fields = statFields(pid);
  return fields[0] === 'Z' ? ZOMBIE : (fields[19] ?? UNKNOWN);
}
