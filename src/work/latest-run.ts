// The project's latest run, as seen from outside its runner.
import { msg, type Text } from '../base/message';
import { isAlive } from '../base/process';
import type { Journal } from '../journal/journal';
import type { PlanRecord, Role, RunRecord } from '../journal/run-records';

export const ROLE_NAMES: Record<Role, Text> = {
  initializer: msg`initializer`,
  coder: msg`coder`,
  repairer: msg`repairer`,
  reviewer: msg`reviewer`,
  cleaner: msg`cleaner`,
};

export const STOPPED_BY_USER = msg`Stopped by you.`;

export interface RunView extends RunRecord {
  id: string;
  plan: PlanRecord;
  /** The id and time of the event that last changed it. */
  event: string;
  time: string;
  /** Its runner process is alive. */
  isLive: boolean;
  /** The stored record, without the correction for a killed runner. */
  record: RunRecord;
}

export function latestRun(journal: Journal | undefined): RunView | undefined {
  const found = journal?.latest('run');
  const plan = found && journal?.latest('plan', found.key)?.data;
  if (!journal || !found || !plan) return undefined;
  const { id: event, key: id = '', time, data } = found;
  const isLive = data.runner !== null && isAlive(data.runner, journal.runLock);
  const wasKilled = data.runner !== null && !isLive;
  const killed = { state: 'paused', reason: msg`Its process ended unexpectedly, as in a reboot. Resume it.` } as const;
  return { ...data, ...(wasKilled && killed), id, plan, event, time, isLive, record: data };
}

export function hasEnded({ state }: RunRecord): boolean {
  return state === 'done' || state === 'stopped';
}

/** The user's instructions to the latest run, oldest first. */
export function directionsOf(journal: Journal): { event: string; text: string }[] {
  const run = journal.latest('run')?.key;
  return journal
    .all('direction')
    .filter(({ data }) => data.run === run)
    .map(({ id, data }) => ({ event: id, text: data.text }))
    .reverse();
}

export function describeCost(usd: number): string {
  return `$${usd.toFixed(2)}`;
}
