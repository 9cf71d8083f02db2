// Starting, switching and finishing tasks.
import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { BatonError } from '../base/errors';
import { withProjectLineEnds } from '../base/formatting';
import { listSome, msg, plural, sentences, type Line, type Text } from '../base/message';
import { resolveInside } from '../base/paths';
import { writeStateText } from '../base/text-file';
import { sessionName, type Session } from '../context/session';
import { backupFolder } from '../git/private-backups';
import { withFilesLock, type Project } from '../git/project';
import { headCommit } from '../git/refs';
import { openJournalForWriting } from '../journal/journal';
import { readArchivedLessons } from '../notes/archived-lessons';
import { recordDecision } from '../notes/decisions/record';
import { archiveName } from '../notes/file-names';
import { editNotes, ProgressEdit } from '../notes/progress/edit';
import type { Item } from '../notes/progress/item';
import { copyOf, type NewItem } from '../notes/progress/lists';
import { matchSame } from '../notes/progress/match';
import { notesContextOf, readStateFiles } from '../notes/state-files';
import {
  bindingOf,
  currentTask,
  readTaskChoices,
  recordBinding,
  recordSelection,
  taskNamed,
  taskOf,
} from '../notes/task/current';
import {
  DEFAULT_TASK,
  fileOfTask,
  FINISHED_FOLDER,
  isSameName,
  listTasks,
  nameOfTask,
  newTaskText,
  requireTaskName,
  type Task,
} from '../notes/task/files';
import { checkedNote, editStateFile, writableFile } from '../notes/write';
import { selectTask } from '../sessions/bindings';
import type { Sessions } from '../sessions/choose-session';
import { deleteQuotes } from '../sessions/quotes';
import { readStatus, type Status } from '../status/status';
import { tasksElsewhere } from './list';
import { summarizeTask, type Summary } from './summary';

export interface TaskChange {
  name: string;
  file: string;
  /** The live sessions that stay on other tasks. */
  staying: { session: Session; task: string }[];
}

/** `session` is the one that is put on the task too. A person has none. */
export async function startTask(
  project: Project,
  given: string,
  goal: string,
  { session, sessions }: Sessions,
): Promise<TaskChange> {
  const name = given.trim().normalize();
  requireTaskName(name);
  if (!goal.trim()) throw new BatonError('usage', msg`A task needs a goal that says what it is for.`);
  await openJournalForWriting(project);
  const file = fileOfTask(name);
  const before = await withFilesLock(project, async () => {
    const state = await readStateFiles({ ...project, task: DEFAULT_TASK });
    const choices = await readTaskChoices(project, state.tasks);
    if (state.tasks.some((task) => isSameName(task.name, name))) {
      throw new BatonError(
        'usage',
        msg`There is already a task named “${name}”. Run \`baton task switch\` to continue it, or choose another name.`,
      );
    }
    const rival = (await tasksElsewhere(project, state.tasks)).find((task) => isSameName(task.name, name));
    if (rival) {
      throw new BatonError(
        'usage',
        msg`The branch ${rival.branch ?? ''} has a task named “${name}”, and the two would become one in a merge. Choose another name.`,
      );
    }
    const base = (project.repo && (await headCommit(project.repo))) ?? null;
    const origin = { branch: choices.branch, base, started: new Date().toISOString() };
    const { text } = editNotes(file, newTaskText(origin, state.progress?.language), checkedNote({ goal }));
    await writeStateText(project, file, undefined, await withProjectLineEnds(project, file, text));
    return choices;
  });
  return { name, file, staying: await selectTask(project, name, before, session?.id, sessions) };
}

export async function switchTask(
  project: Project,
  given: string,
  { session, sessions }: Sessions,
): Promise<TaskChange> {
  await openJournalForWriting(project);
  const state = await readStateFiles({ ...project, task: DEFAULT_TASK });
  const task = await findTask(project, state.tasks, given);
  const name = nameOfTask(task);
  const staying = await selectTask(project, name, await readTaskChoices(project, state.tasks), session?.id, sessions);
  return { name, file: task?.file ?? state.ownNotes.file, staying };
}

async function findTask(project: Project, tasks: readonly Task[], given: string): Promise<Task | undefined> {
  const isNamed = ({ name }: Task): boolean => isSameName(name, given.trim());
  const other = tasks.some(isNamed) ? undefined : (await tasksElsewhere(project, tasks)).find(isNamed);
  if (other) {
    throw new BatonError(
      'usage',
      msg`The task “${other.name}” belongs to the branch ${other.branch ?? ''}. Switch to that branch, or open its worktree.`,
    );
  }
  return taskNamed(tasks, given.trim());
}

export interface FinishedTask {
  name: string;
  /** Where its notes are now. */
  file: string;
  /** The project's notes, and what they got from the task. */
  kept: { file: string; lessons: number; issues: number };
  summary: Summary;
}

/** Without a name, finishes the caller's task. Nothing is committed. */
export async function finishTask(project: Project, given: string | undefined): Promise<FinishedTask> {
  await openJournalForWriting(project);
  const tasks = await listTasks(project);
  const task = await (given === undefined ? currentTask(project, tasks) : findTask(project, tasks, given));
  if (!task) {
    const names =
      tasks.length > 0 &&
      msg`Name one of these: ${listSome(
        tasks.map(({ name }) => name),
        10,
      )}.`;
    throw new BatonError('usage', sentences(msg`The default task cannot be finished.`, names));
  }
  const status = await readStatus({ ...project, task: task.name }, 'whole');
  writableFile(status, 'progress');
  const summary = await summarizeTask(status, task);
  const choices = await readTaskChoices(project, tasks);
  const kept = await keepInProject(status, task);
  const file = await withFilesLock(project, () => moveToFinished(project, task));
  await deleteQuotes(project, task);
  // Those who were on the task would otherwise fall back on another of the branch's.
  if (taskOf(choices) === task) await recordSelection(project, choices, DEFAULT_TASK);
  for (const { key = '' } of choices.journal?.all('binding') ?? []) {
    if (bindingOf(choices, key)?.data.task !== task.name) continue;
    await recordBinding(project, choices, key, DEFAULT_TASK, project.callers?.includes(key) ? undefined : task.name);
  }
  return { name: task.name, file, kept, summary };
}

/** Adding what is there already changes nothing, so this can be repeated after a kill. */
async function keepInProject(status: Status, { file }: Task): Promise<FinishedTask['kept']> {
  const { project, progress, current, projectNotes } = status;
  const [archive] = await readArchivedLessons(project, status);
  const copies = (items: readonly Item[]): NewItem[] =>
    progress ? items.filter((item) => item.file === file).map((item) => copyOf(progress, item)) : [];
  const archived = archive?.lessons.map(({ raw }) => ({ raw, details: [] })) ?? [];
  const lists = {
    lessons: [...archived, ...copies([...current.lessons, ...current.rules])],
    issues: copies(current.issues),
  };
  const withdrawn = projectNotes.progress?.lessons.filter((lesson) => !current.lessons.includes(lesson)) ?? [];
  const decisions = status.decisions?.items.filter((decision) => decision.file === file && !decision.superseded) ?? [];
  if (lists.lessons.length + lists.issues.length + withdrawn.length > 0) {
    await editStateFile({ ...project, task: DEFAULT_TASK }, 'progress', (text, name, state) => {
      const edit = new ProgressEdit(name, text, new Date(), notesContextOf(state, name));
      edit.apply({ drop: withdrawn.map(({ raw }) => raw) });
      for (const list of ['lessons', 'issues'] as const) {
        for (const item of lists[list]) {
          if (matchSame(edit.progress, [list], item.raw).length === 0) edit.add(list, item);
        }
      }
      return edit.text;
    });
  }
  const logged = status.decisions?.items.filter((decision) => decision.file !== file).map(({ title }) => title) ?? [];
  for (const { title, reason, rejected, constraints } of decisions.filter((one) => !logged.includes(one.title))) {
    await recordDecision(status.project, { title, why: reason ?? title, rejected, constraints });
  }
  return { file: projectNotes.file, lessons: lists.lessons.length, issues: lists.issues.length };
}

async function moveToFinished(project: Project, { name, file }: Task): Promise<string> {
  const { root, boundary, repo } = project;
  let target = fileOfTask(name, FINISHED_FOLDER);
  for (let count = 2; existsSync(path.join(root, target)); count++) {
    target = fileOfTask(`${name}-${count}`, FINISHED_FOLDER);
  }
  for (const [from, to] of [
    [archiveName(file), archiveName(target)],
    [file, target],
  ] as const) {
    if (!existsSync(path.join(root, from))) continue;
    await project.beforeWrite?.(to);
    const destination = await resolveInside(boundary, root, to);
    await mkdir(path.dirname(destination), { recursive: true });
    await rename(path.join(root, from), destination);
    // Private mode would bring the file back from its backup.
    if (repo && project.isPrivate) await rm(path.join(backupFolder(repo), from), { force: true });
  }
  return target;
}

export function changeLines({ staying }: TaskChange): Text[] {
  return staying.map(({ session, task }) => msg`${sessionName(session)} stays on the task “${task}”.`);
}

export function finishLines({ name, file, kept }: FinishedTask): Line[] {
  const { lessons, issues } = kept;
  return [
    msg`Finished the task “${name}”. Its notes are now in ${file}.`,
    lessons + issues > 0 && msg`Kept ${plural(lessons, 'lesson')} and ${plural(issues, 'open issue')} in ${kept.file}.`,
  ];
}
