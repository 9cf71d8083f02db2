// Ends what a run has started, also after its runner has died.
import os from 'node:os';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BatonError } from '../base/errors';
import { LifeSign, livingIn } from '../base/life-sign';
import { identityOf, runningPid } from '../base/process';
import { startTimesOf } from '../base/process-age';
import { processesOf, signalIfAlive, signalTree } from '../base/process-tree';
import type { Project } from '../git/project';

const GRACE_MS = 3000;
const PATIENCE_MS = 10_000;
const ROUNDING_MS = 2000;

/** In the environment of every process of the run. */
export function markOf(id: string): string {
  return `baton-run-${id}`;
}

/** `pipe` is a sign of life for the run's agents to inherit. It stays only if the runner is killed. */
export async function withAgentSign<T>(home: Project, id: string, work: (pipe?: number) => Promise<T>): Promise<T> {
  const sign = await LifeSign.create(signFolder(home, id));
  try {
    return await work(sign.fd);
  } finally {
    sign.close();
    await rm(signFolder(home, id), { recursive: true, force: true });
  }
}

/** After `endProcesses`, which cannot reach what a killed runner has left in another namespace. */
export async function requireNoAgentLeft(home: Project, id: string): Promise<void> {
  if (livingIn(signFolder(home, id)).length > 0) {
    throw new BatonError(
      'blocked',
      'The run’s agent is still at work in another sandbox or container. Stop the run there.',
    );
  }
  await rm(signFolder(home, id), { recursive: true, force: true });
}

function signFolder({ dataDir }: Project, id: string): string {
  return path.join(dataDir, 'running', markOf(path.basename(id)));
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
