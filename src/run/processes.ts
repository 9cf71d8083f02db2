// Ends the processes that a run has started, even after its runner has died.
import { rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BatonError } from '../base/errors';
import { msg } from '../base/message';
import { Heartbeat, identityOf, liveOwnersIn, runningPid } from '../base/process';
import { startTimesOf } from '../base/process-age';
import { processesOf, signalIfAlive, signalTree } from '../base/process-tree';
import type { Project } from '../git/project';

const GRACE_MS = 3000;
const TIMEOUT_MS = 10_000;
const ROUNDING_MS = 2000;

/** The mark in the environment of every process of the run. */
export function markOf(id: string): string {
  return `baton-run-${id}`;
}

/** The run's agents inherit the heartbeat's `pipe`. It outlives `work` only if the runner is killed. */
export async function withAgentHeartbeat<T>(
  home: Project,
  id: string,
  work: (pipe?: number) => Promise<T>,
): Promise<T> {
  const heartbeat = await Heartbeat.create(heartbeatFolder(home, id));
  try {
    return await work(heartbeat.fd);
  } finally {
    heartbeat.close();
    await rm(heartbeatFolder(home, id), { recursive: true, force: true });
  }
}

/** Call this after `endProcesses`, which cannot end an agent that a killed runner left in another PID namespace. */
export async function requireNoAgentLeft(home: Project, id: string): Promise<void> {
  if (liveOwnersIn(heartbeatFolder(home, id)).length > 0) {
    const message = msg`The run’s agent is still running in another sandbox or container. Stop the run there.`;
    throw new BatonError('blocked', message);
  }
  await rm(heartbeatFolder(home, id), { recursive: true, force: true });
}

function heartbeatFolder({ dataDir }: Project, id: string): string {
  return path.join(dataDir, 'running', markOf(path.basename(id)));
}

/** A process's identity plus the current time, because without `/proc` the identity has no start time. */
export function leaderOf(pid: number, now = Date.now()): string {
  return `${identityOf(pid)}_${now}`;
}

/** The ids of the group leaders, except those that the system has since reused for another process. */
export function ownGroups(leaders: readonly string[], platform = process.platform): number[] {
  const living = leaders.flatMap((leader) => runningPid(leader) ?? []);
  if (platform === 'linux') return living;
  const booted = Date.now() - os.uptime() * 1000;
  const started = startTimesOf(living, platform);
  return leaders.flatMap((leader) => {
    const [pid, seenAt] = [parseInt(leader), Number(leader.split('_').at(-1))];
    // On macOS a group outlives its leader, and its id is not reused while the group exists.
    const isOurs = living.includes(pid)
      ? (started.get(pid) ?? Infinity) <= seenAt + ROUNDING_MS
      : platform === 'darwin' && seenAt > booted;
    return isOurs ? [pid] : [];
  });
}

/** `leaders` are needed on systems that have no `/proc` to search for the mark. */
export async function endProcesses(id: string, leaders: readonly string[]): Promise<void> {
  const mark = markOf(id);
  const groups = ownGroups(leaders);
  if (process.platform === 'win32') for (const leader of groups) signalTree({ leader, mark }, 'SIGKILL');

  const began = Date.now();
  const signalled = new Map<number, string>();
  while (Date.now() - began < TIMEOUT_MS) {
    const found = [undefined, ...groups].flatMap((leader) => processesOf({ leader, mark }));
    const survivors = [...signalled.values()].flatMap((identity) => runningPid(identity) ?? []);
    const living = [...new Set([...found, ...survivors])].filter((pid) => pid !== process.pid);
    if (living.length === 0) return;
    const isLate = Date.now() - began > GRACE_MS;
    for (const pid of living.filter((one) => isLate || !signalled.has(one))) {
      signalled.set(pid, identityOf(pid));
      signalIfAlive(pid, isLate ? 'SIGKILL' : 'SIGTERM');
    }
    await sleep(25);
  }
}
