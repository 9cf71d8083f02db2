// Every task that is at work in the repository, in this checkout and in its other worktrees. No git runs for another
// worktree, so that ten cost little more than one.
import type { AgentHomes } from '../adapters/agent';
import { DAY_MS } from '../base/duration';
import { msg, type Text } from '../base/message';
import type { Session } from '../context/session';
import { SessionFinder } from '../context/session-finder';
import { otherCheckouts, rootOf } from '../git/checkouts';
import { dataLocation } from '../git/layout';
import type { Project } from '../git/project';
import type { Journal } from '../journal/journal';
import { readNextStep } from '../notes/next-step';
import { notesInUse } from '../notes/state-files';
import { choicesOf, isOfBranch, lastHandoffOf, taskOf, type TaskChoices } from '../notes/task/current';
import { listTasks, nameOfTask, TASKS_FOLDER } from '../notes/task/files';
import { hasEnded, hasReportedEnd } from '../sessions/handed-off';
import { countWaitingForUser, readWork } from '../work/work';
import type { Status } from './status';

export interface Workplace {
  root: string;
  /** The task is in the caller's checkout. */
  isHere: boolean;
  /** It is the task that the checkout shows. */
  isCurrent: boolean;
  branch: string | null;
  task: string;
  /** Its notes, relative to `root`. */
  file: string;
  /** The live sessions that have not handed off, the most recently active first. */
  sessions: Session[];
  next: string | null;
  /** Why it needs the user. */
  needsUser: Text | null;
}

/** More sessions than this are rarely live in one worktree. */
const FOLLOWED_ELSEWHERE = 4;

/** It keeps following the sessions of the other worktrees, for a caller that reads it again and again. */
export class Overview {
  private readonly finders = new Map<string, SessionFinder>();

  /** `sessions` are those of the status's own folder. This checkout comes first. */
  async read(status: Status, sessions: readonly Session[], homes?: AgentHomes): Promise<Workplace[]> {
    const { project, journal } = status;
    const others = otherCheckouts(project.repo).map(async (repo) => {
      const root = rootOf(repo);
      const other: Project = { ...project, root, boundary: repo.top, repo, callers: [], ...dataLocation(root, repo) };
      const finder = this.finders.get(root) ?? new SessionFinder(root, FOLLOWED_ELSEWHERE);
      this.finders.set(root, finder);
      const [tasks, found] = await Promise.all([listTasks(other), finder.sessions({ ...project.config, homes })]);
      return workplacesIn(other, await choicesOf(other, { tasks, journal: journal?.of(repo.worktree) }), found, status);
    });
    const own = workplacesIn(project, await choicesOf(project, status), sessions, status);
    return (await Promise.all([own, ...others])).flat();
  }
}

/** Here, the default task and those of this branch. Elsewhere, only tasks with a sign of work. */
async function workplacesIn(
  project: Project,
  choices: TaskChoices,
  sessions: readonly Session[],
  status: Status,
): Promise<Workplace[]> {
  const { tasks, branch, journal } = choices;
  const isHere = project === status.project;
  const current = isHere ? status.task : taskOf(choices);
  const live = await Promise.all(
    sessions
      .filter((session) => session.live && !hasReportedEnd(session, journal))
      .map(async (session) => ({
        session,
        task: taskOf(choices, [session.id]),
        isOver: await hasEnded(session, journal),
      })),
  );
  const places = [undefined, ...tasks].map(async (task): Promise<Workplace[]> => {
    const own = live.filter((one) => one.task === task);
    const working = own.filter(({ isOver }) => !isOver).map(({ session }) => session);
    const handoff = lastHandoffOf(journal, task);
    const hasHandedOff = handoff?.data.session != null && Date.now() - Date.parse(handoff.time) < DAY_MS;
    const waiting = task === current ? await whyWaiting(project, journal) : null;
    const isAtWork =
      own.length > 0 ||
      waiting !== null ||
      (task ? isOfBranch(choices, task) || task === current : isHere || (hasHandedOff && !current));
    if (!isAtWork) return [];
    const files = task ? [task.file] : defaultNotes(status);
    const step =
      isHere && task === current
        ? (status.current.next[0] ?? status.current.doing[0])
        : await readNextStep(project, files);
    const held = working.flatMap(({ id }) => journal?.latest('hold', id)?.data.feature?.title ?? []);
    const isIdle = hasHandedOff && working.length === 0;
    return [
      {
        root: project.root,
        isHere,
        isCurrent: task === current,
        branch,
        task: nameOfTask(task),
        file: step?.file ?? files[0] ?? '',
        sessions: working,
        next: step?.text ?? held[0] ?? null,
        needsUser: waiting ?? (isIdle ? msg`handed off` : null),
      },
    ];
  });
  return (await Promise.all(places)).flat();
}

/** Other worktrees are assumed to keep their notes in the same files. */
function defaultNotes(status: Status): string[] {
  const files = [...notesInUse(status), ...status.sharedNotes].map(({ file }) => file);
  return [...new Set([...files.filter((file) => !file.startsWith(`${TASKS_FOLDER}/`)), status.projectNotes.file])];
}

async function whyWaiting(project: Project, journal: Journal | undefined): Promise<Text | null> {
  const work = await readWork(project, journal);
  // All worktrees share the actions.
  const own = { ...work, actions: work.actions.filter(({ root }) => root === project.root) };
  if (own.questions.length > 0) return msg`has a question`;
  return countWaitingForUser(own) > 0 ? msg`waiting for you` : null;
}

/** "Codex 42%, Claude Code" */
export function describeSessions({ sessions }: Workplace): string {
  return sessions
    .map(({ agentName, percent }) => (percent === null ? agentName : `${agentName} ${percent}%`))
    .join(', ');
}
