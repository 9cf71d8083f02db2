// Which task a caller is on: its session's, else the one that was chosen for the branch, else the branch's newest.
import { BatonError, collectProblem } from '../../base/errors';
import { listSome, msg } from '../../base/message';
import { clip, oneLine } from '../../base/text';
import { isHandoff, type Commit } from '../../git/history';
import { readLayout } from '../../git/layout';
import type { Project } from '../../git/project';
import { workingBranch } from '../../git/refs';
import type { JournalEvent } from '../../journal/events';
import { readJournal, type Journal } from '../../journal/journal';
import { DEFAULT_TASK, isSameName, type Task } from './files';

/** What decides the task in one checkout. Throughout, undefined is the default task. */
export interface TaskChoices {
  tasks: readonly Task[];
  branch: string | null;
  journal: Journal | undefined;
}

export async function currentTask(project: Project, tasks: readonly Task[]): Promise<Task | undefined> {
  if (project.task !== undefined) return taskNamed(tasks, project.task);
  return tasks.length === 0 ? undefined : taskOf(await readTaskChoices(project, tasks), project.callers);
}

export async function readTaskChoices(project: Project, tasks: readonly Task[]): Promise<TaskChoices> {
  return { tasks, branch: await branchOf(project), journal: await collectProblem([], () => readJournal(project)) };
}

/** Null on a detached HEAD and without git. */
export async function branchOf({ repo, root }: Project): Promise<string | null> {
  const folders = repo ?? readLayout(root);
  return folders ? workingBranch(folders, repo !== undefined) : null;
}

export function taskNamed(tasks: readonly Task[], name: string): Task | undefined {
  const task = tasks.find((one) => isSameName(one.name, name));
  if (task || isSameName(name, DEFAULT_TASK)) return task;
  const names = listSome([DEFAULT_TASK, ...tasks.map((one) => one.name)], 10);
  throw new BatonError(
    'usage',
    msg`No open task here is named “${clip(oneLine(name), 100)}”. The tasks are: ${names}.`,
  );
}

/** An agent inherits the variables of the one that started it, so of several `sessions` the last to be bound decides. */
export function taskOf(choices: TaskChoices, sessions: readonly string[] = []): Task | undefined {
  const { tasks, branch, journal } = choices;
  const bindings = sessions.flatMap((id) => bindingOf(choices, id) ?? []).sort((a, b) => (a.time < b.time ? 1 : -1));
  const newest = tasks.findLast((task) => task.started !== null && task.branch === branch);
  const selection = journal?.latest('selection', branch ?? '');
  const isSelected = selection && isStillOpen(tasks, selection) && selection.time >= (newest?.started ?? '');
  const chosen = bindings[0] ?? (isSelected ? selection : undefined);
  return chosen ? tasks.find(({ name }) => name === chosen.data.task) : newest;
}

/** Undefined if the session has none, its task is finished, or the checkout is on another branch now. */
export function bindingOf(
  { tasks, branch, journal }: TaskChoices,
  session: string,
): JournalEvent<'binding'> | undefined {
  const binding = journal?.latest('binding', session);
  return binding?.data.branch === branch && isStillOpen(tasks, binding) ? binding : undefined;
}

/** A later task may have the name of a finished one. */
function isStillOpen(tasks: readonly Task[], { data, time }: JournalEvent<'binding' | 'selection'>): boolean {
  return data.task === DEFAULT_TASK || tasks.some(({ name, started }) => name === data.task && (started ?? '') <= time);
}

/** The task's last handoff in this checkout. */
export function lastHandoffOf(
  journal: Journal | undefined,
  task: Task | undefined,
): JournalEvent<'handoff'> | undefined {
  return journal?.all('handoff').find(({ data, time }) => data.task === task?.name && time >= (task?.started ?? ''));
}

/** Whether a commit is a handoff of the task. */
export function handsOff(task: Task | undefined): (commit: Commit) => boolean {
  return (commit) => isHandoff(commit) && commit.trailers.Task === task?.name;
}
