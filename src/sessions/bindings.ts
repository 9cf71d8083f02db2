// Binds sessions to tasks, so that two in one checkout can each have their own.
import type { Session } from '../context/session';
import { SessionFinder } from '../context/session-finder';
import type { Project } from '../git/project';
import {
  bindingOf,
  branchSelection,
  readTaskChoices,
  recordBinding,
  recordSelection,
  taskOf,
  type TaskChoices,
} from '../notes/task/current';
import { listTasks, nameOfTask, type Task } from '../notes/task/files';
import { hasEnded, hasReportedEnd } from './handed-off';
import { mayBeLeft, staysOpen } from './left-open';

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
  const live: { session: Session; task: string }[] = [];
  for (const other of sessions.filter(({ id }) => id !== session)) {
    if (!(await hasEnded(other, before.journal))) {
      live.push({ session: other, task: nameOfTask(taskOf(before, [other.id])) });
    }
  }
  const staying = live.filter((other) => other.task !== task);
  for (const { session: other, task: own } of staying) {
    if (!bindingOf(before, other.id)) await recordBinding(project, before, other.id, own);
  }
  await recordSelection(project, before, task);
  // These take up the choice, so that it does not wait for a fresh session.
  const onTask = live.filter((other) => other.task === task).map((other) => other.session.id);
  for (const id of [onTask, session ?? []].flat()) await recordBinding(project, before, id, task);
  return staying;
}

/** `relayedFrom` is the session that this one continues, if that is known. */
export async function bindFreshSession(
  project: Project,
  session: string,
  agent: string | undefined,
  relayedFrom?: string,
): Promise<void> {
  const tasks = await listTasks(project);
  if (tasks.length === 0) return;
  const choices = await readTaskChoices(project, tasks);
  if (bindingOf(choices, session)) return;
  const left = (await new SessionFinder(project.root).sessions(project.config)).filter(
    (other) => staysOpen(other) && (mayBeLeft(other, agent) || hasReportedEnd(other, choices.journal)),
  );
  const task = relayedFrom === undefined ? taskToContinue(choices, left) : taskOf(choices, [relayedFrom]);
  await recordBinding(project, choices, session, nameOfTask(task));
}

/**
 * A chosen task that no session has taken up yet. Else that of the last session to end or hand off on this branch.
 * `left` are the sessions that count as ended since their last activity, whenever their agent says so.
 */
export function taskToContinue(choices: TaskChoices, left: readonly Session[] = []): Task | undefined {
  const { journal, names } = choices;
  const bindings = journal?.all('binding') ?? [];
  const selection = branchSelection(choices);
  const takenUp =
    selection && bindings.findLast(({ data, time }) => data.task === selection.data.task && time >= selection.time);
  if (selection && !takenUp) return taskOf(choices);
  const vacant = bindings.flatMap(({ key: id = '', data: { task, branch } }) => {
    const [hook, handoff] = [journal?.latest('hook', id), journal?.latest('handoff', id)];
    const endedAt =
      left.find((one) => one.id === id)?.lastActive ?? (hook?.data.event === 'SessionEnd' ? hook.time : '');
    const leftAt = [handoff?.time ?? '', endedAt].sort().at(-1) ?? '';
    const isTakenOver = bindings.some((other) => other.data.task === task && other.time > leftAt);
    const wasHere = names.includes(handoff?.data.branch ?? branch);
    return wasHere && bindingOf(choices, id) && leftAt > (takenUp?.time ?? '') && !isTakenOver ? { id, leftAt } : [];
  });
  const [last] = vacant.sort((a, b) => (a.leftAt < b.leftAt ? 1 : -1));
  return taskOf(choices, last ? [last.id] : []);
}
