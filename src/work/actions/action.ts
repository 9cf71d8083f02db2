// The current state of an action. For a started action, it depends on whether its processes are alive.
import path from 'node:path';
import { msg } from '../../base/message';
import { liveOwnersIn, ownNamespace, runningPid } from '../../base/process';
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
  return { ...action, state: 'unconfirmed', reason: data.reason ?? msg`Baton was killed before it saw the result.` };
}

/**
 * For a caller without the lock. An action can record its result and exit after its record is read and before its
 * processes are checked. So the records are read again if an action appears to have been killed.
 */
export async function currentActions(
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

/** The process ids are only for display: they may belong to another PID namespace. */
export function livingProcesses(project: Project, { processes, mark, namespace }: Attempt): number[] {
  const known = namespace === ownNamespace() ? processes.flatMap((identity) => runningPid(identity) ?? []) : [];
  if (known.length > 0) return known;
  const marked = processesOf({ leader: undefined, mark });
  return marked.length > 0 ? marked : liveOwnersIn(signFolder(project, mark)).map((identity) => parseInt(identity));
}

/** Contains the named pipe that Baton and the attempt's command keep open while they are alive. */
export function signFolder({ dataDir }: Project, mark: string): string {
  return path.join(dataDir, 'running', path.basename(mark));
}

export function hasExpired({ approval }: ActionRecord): boolean {
  return approval?.until != null && Date.parse(approval.until) <= Date.now();
}

/** The action is known not to have happened, and it has a valid approval if it needs one. */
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
