// Finds the start times of processes on systems without `/proc`. This starts a process, so never call it in a poll.
import { spawnSync } from 'node:child_process';
import { POWERSHELL, systemProgram } from './executable';

/** In milliseconds, accurate to about a second. Processes that have ended or cannot be inspected are omitted. */
export function startTimesOf(pids: readonly number[], platform = process.platform): Map<number, number> {
  if (pids.length === 0) return new Map();
  const [command, ...args] = ageQuery(pids, platform);
  // Read before the query, so that a slow answer cannot make a process seem younger than it is.
  const now = Date.now();
  const { error, stdout } = spawnSync(command, args, { encoding: 'utf8', windowsHide: true });
  return startTimesIn(error ? '' : stdout, now);
}

function ageQuery(pids: readonly number[], platform: NodeJS.Platform): [string, ...string[]] {
  if (platform !== 'win32') return ['/bin/ps', '-o', 'pid=', '-o', 'etime=', '-p', pids.join()];
  const age = '[long]([DateTime]::UtcNow - $_.StartTime.ToUniversalTime()).TotalSeconds';
  const script = `Get-Process -Id ${pids.join()} -ErrorAction Ignore | ForEach-Object { '{0} {1}' -f $_.Id, ${age} }`;
  return [systemProgram(POWERSHELL), '-NoProfile', '-NonInteractive', '-Command', script];
}

/** Each line has an id and an age, as `[[[days-]hours:]minutes:]seconds`. */
export function startTimesIn(output: string, now: number): Map<number, number> {
  const lines = output.matchAll(/^ *(\d+) +(?:(\d+)-)?([\d:]+)\s*$/gm);
  return new Map(
    Array.from(lines, ([, pid, days = '0', clock = '']) => {
      const seconds = Number(days) * 86_400 + clock.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
      return [Number(pid), now - seconds * 1000];
    }),
  );
}
