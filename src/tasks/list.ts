// Lists the open tasks of a repository: those at work, and those that wait on other branches.
import path from 'node:path';
import { commaList, msg, type Text } from '../base/message';
import { clip, linesOf } from '../base/text';
import type { Session } from '../context/session';
import { otherCheckouts, rootOf } from '../git/checkouts';
import { tryGit } from '../git/exec';
import { unmergedBranches } from '../git/history';
import type { Project } from '../git/project';
import { workingBranch } from '../git/refs';
import type { Repository } from '../git/repository';
import { FINISHED_FOLDER, listTasks, ORIGIN_MARK, originIn, TASKS_FOLDER, type Task } from '../notes/task/files';
import { describeSessions, Overview, type Workplace } from '../status/overview';
import type { Status } from '../status/status';

/** Searching a branch is quick, but a clone may have thousands. */
const MAX_BRANCHES = 200;

/** The tasks of other worktrees and of unmerged branches, apart from those whose files are `here` too. */
export async function tasksElsewhere(project: Project, here: readonly Task[]): Promise<Task[]> {
  const { repo } = project;
  if (!repo) return [];
  const finished = await listTasks(project, FINISHED_FOLDER);
  const checkouts = await Promise.all(
    otherCheckouts(repo).map(async (other) => ({
      branch: await workingBranch(other, true),
      tasks: await listTasks({ root: rootOf(other), boundary: other.top }),
    })),
  );
  const branches = [...(await unmergedBranches(repo)).keys()].filter((name) =>
    checkouts.every(({ branch }) => branch !== name),
  );
  const found = [
    ...checkouts.flatMap(({ tasks }) => tasks),
    ...(await tasksOnBranches(repo, branches.slice(0, MAX_BRANCHES))),
  ];
  const isKnown = (task: Task, index: number): boolean =>
    [...here, ...found.slice(0, index)].some(({ name }) => name === task.name) ||
    finished.some(({ started }) => started !== null && started === task.started);
  return found.filter((task, index) => !isKnown(task, index));
}

/** Only the tasks that began on the branch on which they are found. */
async function tasksOnBranches(repo: Repository, branches: readonly string[]): Promise<Task[]> {
  if (branches.length === 0) return [];
  const refs = branches.map((branch) => `refs/heads/${branch}`);
  const flags = [
    '-z',
    '--no-color',
    '--no-line-number',
    '--no-column',
    '--no-full-name',
    '--fixed-strings',
    '-e',
    ORIGIN_MARK,
  ];
  const hits = await tryGit(['grep', ...flags, ...refs, '--', `:(glob)${TASKS_FOLDER}/*.md`], { cwd: rootOf(repo) });
  return linesOf(hits ?? '').flatMap((hit) => {
    const [place = '', line = ''] = hit.split('\0');
    const [ref, file = ''] = place.split(':');
    const origin = originIn(line);
    return ref === `refs/heads/${origin.branch ?? ''}`
      ? { name: path.posix.basename(file, '.md'), file, ...origin }
      : [];
  });
}

export interface TaskList {
  atWork: Workplace[];
  /** The other open tasks. */
  waiting: Task[];
}

export async function readTaskList(status: Status, sessions: readonly Session[]): Promise<TaskList> {
  const atWork = await new Overview().read(status, sessions);
  const all = [...status.tasks, ...(await tasksElsewhere(status.project, status.tasks))];
  return { atWork, waiting: all.filter(({ name }) => atWork.every(({ task }) => task !== name)) };
}

export function taskListLines({ atWork, waiting }: TaskList): Text[] {
  const dormant = waiting.map(({ name, branch }) =>
    branch === null ? `  ${name}` : msg`  ${name} (branch ${branch})`,
  );
  return [...atWork.map(workplaceLine), ...dormant];
}

/** The caller's own task is marked with a star, as git marks a branch. */
export function workplaceLine(place: Workplace): Text {
  const { task, branch, root, isHere, isCurrent, next, needsUser } = place;
  const facts = commaList([
    branch !== null && msg`branch ${branch}`,
    !isHere && msg`in ${root}`,
    describeSessions(place),
    needsUser,
  ]);
  const name = `${isHere && isCurrent ? '*' : ' '} ${task}`;
  const lead = facts ? msg`${name} (${facts})` : name;
  return next === null ? lead : msg`${lead}. Next: ${clip(next, 200)}`;
}

export function workplaceJson({
  task,
  file,
  root,
  isHere,
  isCurrent,
  branch,
  sessions,
  next,
  needsUser,
}: Workplace): object {
  const agents = sessions.map(({ agent, id, percent }) => ({ agent, id, percent }));
  return { name: task, file, root, current: isHere && isCurrent, branch, sessions: agents, next, needsUser };
}
