// Binds sessions to tasks, so that two in one checkout can each have their own.
import type { Session } from '../context/session';
import type { Project } from '../git/project';
import { appendEvent } from '../journal/journal';
import { bindingOf, readTaskChoices, taskOf, type TaskChoices } from '../notes/tasks/current';
import { listTasks, nameOfTask, type Task } from '../notes/tasks/files';
import { hasEnded } from './handed-off';

/**
 * Puts the branch and `session` on a task. Other live sessions stay on the task that they were briefed on, and are
 * returned if that is another. `before` are the choices from before the task existed.
 */
export async function selectTask(
  project: Project,
  task: string,
  before: TaskChoices,
  session: string | undefined,
  sessions: readonly Session[],
): Promise<{ session: Session; task: string }[]> {
  const { branch, journal } = before;
  const staying: { session: Session; task: string }[] = [];
  for (const other of sessions.filter(({ id }) => id !== session)) {
    if (await hasEnded(other, journal)) continue;
    const own = nameOfTask(taskOf(before, [other.id]));
    if (!bindingOf(before, other.id)) await appendEvent(project, 'binding', { task: own, branch }, other.id);
    if (own !== task) staying.push({ session: other, task: own });
  }
  if (session !== undefined) await appendEvent(project, 'binding', { task, branch }, session);
  await appendEvent(project, 'selection', { task }, branch ?? '');
  return staying;
}

/** A fresh session continues the task of the last one to end or hand off, unless a task has been chosen since. */
export async function bindFreshSession(project: Project, session: string): Promise<void> {
  const tasks = await listTasks(project);
  if (tasks.length === 0) return;
  const choices = await readTaskChoices(project, tasks);
  if (bindingOf(choices, session)) return;
  await appendEvent(project, 'binding', { task: nameOfTask(taskToContinue(choices)), branch: choices.branch }, session);
}

export function taskToContinue(choices: TaskChoices): Task | undefined {
  const { journal, branch } = choices;
  const bindings = journal?.all('binding') ?? [];
  const chosenAt = journal?.latest('selection', branch ?? '')?.time ?? '';
  const vacant = bindings.flatMap(({ key: id = '', data: { task } }) => {
    const hook = journal?.latest('hook', id);
    const times = [journal?.latest('handoff', id)?.time ?? '', hook?.data.event === 'SessionEnd' ? hook.time : ''];
    const leftAt = times.sort().at(-1) ?? '';
    const isTakenOver = bindings.some((other) => other.data.task === task && other.time > leftAt);
    return bindingOf(choices, id) && leftAt > chosenAt && !isTakenOver ? { id, leftAt } : [];
  });
  const [last] = vacant.sort((a, b) => (a.leftAt < b.leftAt ? 1 : -1));
  return taskOf(choices, last ? [last.id] : []);
}
