// Which task a caller is on: its session's, else the one that was chosen for the branch, else the branch's newest.
import { BatonError, collectProblem } from '../../base/errors';
import { listSome, msg } from '../../base/message';
import { clip, oneLine } from '../../base/text';
import { isHandoff, type Commit } from '../../git/history';
import { readLayout } from '../../git/layout';
import type { Project } from '../../git/project';
import { formerBranchNames, workingBranch } from '../../git/refs';
import type { JournalEvent, SelectionRecord } from '../../journal/events';
import { appendEvent, readJournal, type Journal } from '../../journal/journal';
import { DEFAULT_TASK, isSameName, listTasks, type Task } from './files';

/** What decides the task in one checkout. Throughout, undefined is the default task. */
export interface TaskChoices {
  tasks: readonly Task[];
  branch: string | null;
  /** The branch's name, and then those that it had before. */
  names: readonly (string | null)[];
  journal: Journal | undefined;
}

/** `listed` are the project's tasks, if the caller has them already. */
export async function currentTask(project: Project, listed?: readonly Task[]): Promise<Task | undefined> {
  const tasks = listed ?? (await listTasks(project));
  if (project.task !== undefined) return taskNamed(tasks, project.task);
  return tasks.length === 0 ? undefined : taskOf(await readTaskChoices(project, tasks), project.callers);
}

export async function readTaskChoices(project: Project, tasks: readonly Task[]): Promise<TaskChoices> {
  return choicesOf(project, { tasks, journal: await collectProblem([], () => readJournal(project)) });
}

export async function choicesOf(
  project: Project,
  { tasks, journal }: Pick<TaskChoices, 'tasks' | 'journal'>,
): Promise<TaskChoices> {
  const branch = await branchOf(project);
  const former = project.repo && branch !== null && tasks.length > 0 ? formerBranchNames(project.repo, branch) : [];
  return { tasks, journal, branch, names: [branch, ...former] };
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
  const bindings = sessions.flatMap((id) => bindingOf(choices, id) ?? []).sort((a, b) => (a.time < b.time ? 1 : -1));
  const chosen = bindings[0] ?? branchSelection(choices);
  return chosen ? choices.tasks.find(({ name }) => name === chosen.data.task) : newestOf(choices);
}

/** A task from before `git init` has neither a branch nor a base, and belongs to every branch. */
export function isOfBranch({ names }: TaskChoices, { branch, base, started }: Task): boolean {
  return started !== null && (names.includes(branch) || (branch === null && base === null));
}

function newestOf(choices: TaskChoices): Task | undefined {
  return choices.tasks.findLast((task) => isOfBranch(choices, task));
}

/** Undefined if the branch has none, its task is finished, or a newer task has arrived. */
export function branchSelection(choices: TaskChoices): Choice | undefined {
  const [selection] = choices.names.flatMap((name) => choices.journal?.latest('selection', name ?? '') ?? []);
  const newest = newestOf(choices);
  return selection && isStillOpen(choices, selection) && (!newest || knew(selection, newest)) ? selection : undefined;
}

/** Undefined if the session has none, or its task is finished. It takes its task along to a branch that has none. */
export function bindingOf(choices: TaskChoices, session: string): JournalEvent<'binding'> | undefined {
  const binding = choices.journal?.latest('binding', session);
  if (!binding || !isStillOpen(choices, binding)) return undefined;
  return choices.names.includes(binding.data.branch) || !(branchSelection(choices) ?? newestOf(choices))
    ? binding
    : undefined;
}

type Choice = JournalEvent<'binding' | 'selection'>;

/** A later task may have the name of a finished one. */
function isStillOpen({ tasks }: TaskChoices, choice: Choice): boolean {
  const { task: name } = choice.data;
  return name === DEFAULT_TASK || tasks.some((task) => task.name === name && knew(choice, task));
}

/** Whether the task existed when the choice was made. */
function knew({ time, data: { newest } }: Choice, { started }: Task): boolean {
  return started === null || started <= time || started <= newest;
}

export async function recordBinding(
  project: Project,
  choices: TaskChoices,
  session: string,
  task: string,
  finished?: string,
): Promise<void> {
  await appendEvent(project, 'binding', { ...recordOf(choices, task), branch: choices.branch, finished }, session);
}

export async function recordSelection(project: Project, choices: TaskChoices, task: string): Promise<void> {
  await appendEvent(project, 'selection', recordOf(choices, task), choices.branch ?? '');
}

function recordOf({ tasks }: TaskChoices, task: string): SelectionRecord {
  return { task, newest: tasks.at(-1)?.started ?? '' };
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
