// A person's word on whether an action happened.
import { BatonError } from '../../base/errors';
import type { Project } from '../../git/project';
import { blankAction, livingProcesses, type Action } from './action';
import { record, withKey, type Entry } from './ledger';
import { witness } from './witness';

/** `shown` is the event that the person was looking at. Their word is not taken for a later one. */
export function settle(project: Project, key: string, state: 'done' | 'not-done', shown?: string): Promise<Action> {
  return withKey(project, key, async (entry) => {
    // A command that has exited may have left a daemon behind, which only a person can tell from work in flight.
    if (entry.action?.state === 'running' && entry.action.exitCode === null) throw stillRunning(project, entry.action);
    if (shown !== undefined) requireAsShown(key, entry, shown);
    // With a damaged journal, the key's record may be the one that is lost.
    const old = entry.doubt === undefined ? requireKnown(key, entry) : (entry.action ?? blankAction(project.root));
    const reason = `A person said that it ${state === 'done' ? 'happened' : 'did not happen'}.`;
    const settled = await record(project, key, old, { state, attempt: null, settledBy: 'person', reason });
    await witness(project, key, settled.event);
    return settled;
  });
}

export function requireKnown(key: string, { action }: Entry): Action {
  if (action) return action;
  throw new BatonError('usage', `No action has the key “${key}”. \`baton action list\` shows them all.`);
}

export function requireAsShown(key: string, { action }: Entry, shown: string): Action {
  if (action?.event === shown) return action;
  throw new BatonError(
    'blocked',
    `Action ${key} has changed since it was shown, so nothing was recorded. Look at it again.`,
  );
}

export function stillRunning(project: Project, { key, attempt }: Action): BatonError {
  const pids = attempt ? livingProcesses(project, attempt) : [];
  return new BatonError(
    'blocked',
    `Action ${key} is still running (process ${pids.join(', ')}), so nothing was done. Try again when it has ended.`,
  );
}
