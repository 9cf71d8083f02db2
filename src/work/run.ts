// The project's latest run, as anyone but its runner sees it.
import { isAlive } from '../base/life-sign';
import type { Journal } from '../journal/journal';
import type { PlanRecord, RunRecord } from '../journal/run-records';

export const STOPPED_BY_USER = 'Stopped by you.';

export interface RunView extends RunRecord {
  id: string;
  plan: PlanRecord;
  /** The id and time of the event that last changed it. */
  event: string;
  time: string;
  /** A process is advancing it. */
  isLive: boolean;
  /** As it is stored. */
  record: RunRecord;
}

export function latestRun(journal: Journal | undefined): RunView | undefined {
  const found = journal?.latest('run');
  const plan = found && journal?.latest('plan', found.key)?.data;
  if (!journal || !found || !plan) return undefined;
  const { id: event, key: id = '', time, data } = found;
  const isLive = data.runner !== null && isAlive(data.runner, journal.runLock);
  const wasKilled = data.runner !== null && !isLive;
  const killed = {
    state: 'paused',
    reason: 'Its process has ended without a word, as in a reboot. Resume it.',
  } as const;
  return { ...data, ...(wasKilled && killed), id, plan, event, time, isLive, record: data };
}

export function hasEnded({ state }: RunRecord): boolean {
  return state === 'done' || state === 'stopped';
}

/** What the user has told the latest run, oldest first. */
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
