// Which changes in the rest of a monorepo a package's session has made. People and other agents work there at the same
// time, so only a change that its transcript accounts for counts.
import { readActivity, type Activity } from '../context/activity';
import type { Session } from '../context/session';
import { SessionFinder } from '../context/session-finder';
import type { Project } from '../git/project';
import { toProject, type Repository } from '../git/repository';
import type { WorkTreeChange } from '../git/status';
import { hasNamed, isInTurn, TICK_MS } from './change-times';
import { isTheirs, timed, type TimedChange } from './session-work';

export async function changedOutsideBy(
  project: Project,
  repo: Repository,
  session: Session,
  changes: readonly WorkTreeChange[],
): Promise<string[]> {
  const activityOf = async (one: Session): Promise<Activity> => {
    const activity = await readActivity(one, repo.top);
    return { ...activity, edited: activity.edited.map((name) => toProject(repo, name)) };
  };
  const own = await activityOf(session);
  const wasMadeByCommand = (change: TimedChange): boolean =>
    isInTurn(own, change) &&
    (hasNamed(own, change.path) ||
      (isSharedFile(change.path) &&
        own.digest.commands.some(({ from, time }) => from - TICK_MS <= change.time && change.time <= time)));
  let byShell = timed(project, changes).filter(
    (change) => !own.edited.includes(change.path) && wasMadeByCommand(change),
  );
  const sessions = byShell.length > 0 ? await new SessionFinder(repo.top).sessions(project.config) : [];
  for (const other of sessions.filter(({ id, live }) => live && id !== session.id)) {
    const theirs = await activityOf(other);
    byShell = byShell.filter((change) => !isTheirs(change, theirs, own));
  }
  return [...changes.filter((change) => own.edited.includes(change.path)), ...byShell].map((change) => change.path);
}

/** A file in a folder above the package, such as the workspace's lock file, which a command changes without naming it. */
function isSharedFile(name: string): boolean {
  return /^(?:\.\.\/)+[^/]+$/.test(name);
}
