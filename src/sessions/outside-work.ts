// Which changes in the rest of a monorepo a package's session has made. People and other agents work there at the same
// time, so only a change that its transcript accounts for counts.
import { entryAt } from '../base/paths';
import { readActivity, type Activity } from '../context/activity';
import type { Session } from '../context/session';
import { SessionFinder } from '../context/session-finder';
import type { Project } from '../git/project';
import { toProject, type Repository } from '../git/repository';
import type { WorkTreeChange } from '../git/status';
import { hasNamed, TICK_MS } from './change-times';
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
  const wasMadeByCommand = ({ path: name, time: changed, kind }: TimedChange): boolean => {
    // Moving a file keeps its mtime, but updates its ctime.
    const times = [changed, ...(kind === 'added' ? [entryAt(project.root, name)?.ctimeMs ?? 0] : [])];
    return own.digest.commands.some(
      ({ text, from, time }) =>
        times.some((at) => from - TICK_MS <= at && at <= time) && (LOCK_FILE.test(name) || namesOutside(text, name)),
    );
  };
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

/** The workspace's lock file, which a package manager changes without naming it. */
const LOCK_FILE = /^(?:\.\.\/)+(?:[^/]+[.-]lock(?:b|\.json|\.yaml)?|go\.work\.sum)$/;

/** The package has files with the same names, so the path, or a `cd`, must also name the sibling or "..". */
function namesOutside(command: string, file: string): boolean {
  const [first = '', ...rest] = file.split('/').filter((part) => part !== '..');
  const paths = Array.from(command.matchAll(/(?:\bcd +)?(?:"[^"]*"|\S)+/g), ([words]) => words);
  const leadingThere = paths.filter((words) => hasNamed({ calls: [words] }, rest.length > 0 ? first : '..'));
  return hasNamed({ calls: leadingThere.some((words) => words.startsWith('cd ')) ? [command] : leadingThere }, file);
}
