// An action as it stands now, which for one that was started depends on its processes.
import path from 'node:path';
import { livingIn } from '../../base/life-sign';
import { ownNamespace, runningPid } from '../../base/process';
import { processesOf } from '../../base/process-tree';
import type { Project } from '../../git/project';
import type { JournalEvent } from '../../journal/events';
import type { ActionRecord, Attempt } from '../../journal/work-records';

export interface Action extends ActionRecord {
  key: string;
  /** The id and time of the event that last changed it. */
  event: string;
  time: string;
}

export function actionOf(project: Project, { id, key = '', time, data }: JournalEvent<'action'>): Action {
  const action = { ...data, key, event: id, time };
  if (!data.attempt) return action;
  if (livingProcesses(project, data.attempt).length > 0) return { ...action, state: 'running' };
  return { ...action, state: 'unconfirmed', reason: data.reason ?? 'Baton was killed before it saw the result.' };
}

/**
 * For a reader that holds no lock. An action can record its result and end between the reading of its record and the
 * look at its processes, so one that seems to have died is read again.
 */
export async function actionsOf(
  project: Project,
  events: readonly JournalEvent<'action'>[],
  readAgain: () => Promise<readonly JournalEvent<'action'>[]>,
): Promise<Action[]> {
  const actions = events.map((event) => actionOf(project, event));
  const hasDied = actions.some(
    ({ state }, index) => state === 'unconfirmed' && events[index]?.data.state === 'running',
  );
  return hasDied ? (await readAgain()).map((event) => actionOf(project, event)) : actions;
}

/** The ids are those of the namespace in which each was found, and serve only to name it. */
export function livingProcesses(project: Project, { processes, mark, namespace }: Attempt): number[] {
  const known = namespace === ownNamespace() ? processes.flatMap((identity) => runningPid(identity) ?? []) : [];
  if (known.length > 0) return known;
  const marked = processesOf({ leader: undefined, mark });
  return marked.length > 0 ? marked : livingIn(signFolder(project, mark)).map((identity) => parseInt(identity));
}

/** Holds the sign of life that Baton shares with an attempt's command. */
export function signFolder({ dataDir }: Project, mark: string): string {
  return path.join(dataDir, 'running', path.basename(mark));
}

export function hasExpired({ approval }: ActionRecord): boolean {
  return approval?.until != null && Date.parse(approval.until) <= Date.now();
}

/** It is known not to have happened, and nothing that is known yet stands in its way. */
export function isSafeToRun(action: Action): boolean {
  return action.state === 'not-done' && (!action.needsApproval || (action.approval !== null && !hasExpired(action)));
}

export function blankAction(root: string): ActionRecord {
  return {
    state: 'not-done',
    command: null,
    root,
    wasStarted: false,
    needsApproval: false,
    code: null,
    approval: null,
    reason: null,
    settledBy: null,
    attempt: null,
    exitCode: null,
    stdout: null,
    stderr: null,
  };
}
