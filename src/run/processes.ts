// Ends what a run has started, also after its runner has died.
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { identityOf, runningPid } from '../base/process';
import { startTimesOf } from '../base/process-age';
import { processesOf, signalIfAlive, signalTree } from '../base/process-tree';

const GRACE_MS = 3000;
const PATIENCE_MS = 10_000;
const ROUNDING_MS = 2000;

/** In the environment of every process of the run. */
export function markOf(id: string): string {
  return `baton-run-${id}`;
}

/** An identity, with the time at which it was taken: without `/proc` it holds no start time. */
export function leaderOf(pid: number, now = Date.now()): string {
  return `${identityOf(pid)}_${now}`;
}

/** The ids of those leaders that have not been given to another process since. */
export function ownGroups(leaders: readonly string[], platform = process.platform): number[] {
  if (platform === 'linux') return leaders.flatMap((leader) => runningPid(leader) ?? []);
  const booted = Date.now() - os.uptime() * 1000;
  const living = leaders.flatMap((leader) => runningPid(leader) ?? []);
  const started = startTimesOf(living, platform);
  return leaders.flatMap((leader) => {
    const [pid, seenAt] = [parseInt(leader), Number(leader.split('_').at(-1))];
    // On macOS a group outlives its leader, and its id is not given out meanwhile.
    const isOurs = living.includes(pid)
      ? (started.get(pid) ?? Infinity) <= seenAt + ROUNDING_MS
      : platform === 'darwin' && seenAt > booted;
    return isOurs ? [pid] : [];
  });
}

/** `leaders` matter where there is no `/proc` to find the mark in. */
export async function endProcesses(id: string, leaders: readonly string[]): Promise<void> {
  const mark = markOf(id);
  const groups = ownGroups(leaders);
  if (process.platform === 'win32') for (const leader of groups) signalTree({ leader, mark }, 'SIGKILL');

  const began = Date.now();
  const told = new Map<number, string>();
  while (Date.now() - began < PATIENCE_MS) {
    const found = [undefined, ...groups].flatMap((leader) => processesOf({ leader, mark }));
    const living = [
      ...new Set([...found, ...[...told.values()].flatMap((identity) => runningPid(identity) ?? [])]),
    ].filter((pid) => pid !== process.pid);
    if (living.length === 0) return;
    const isLate = Date.now() - began > GRACE_MS;
    for (const pid of living.filter((one) => isLate || !told.has(one))) {
      told.set(pid, identityOf(pid));
      signalIfAlive(pid, isLate ? 'SIGKILL' : 'SIGTERM');
    }
    await sleep(25);
  }
}
