// What a task or a branch has done, decided and verified, for a pull request.
import { decodeLossy, encodingOf } from '../base/encoding';
import { BatonError, collectProblem, type Problem } from '../base/errors';
import { msg, sentences } from '../base/message';
import { linesOf, localDay } from '../base/text';
import { readStateText } from '../base/text-file';
import type { JudgedFeature } from '../evidence/receipts';
import { tryGit } from '../git/exec';
import { isShallow, resolveCommit } from '../git/history';
import { requireRepository, type Project } from '../git/project';
import { realPathInRepo, type Repository } from '../git/repository';
import { readBlob } from '../git/trees';
import { readAdr } from '../notes/decisions/adr';
import { decisionsInNotes, readDecisions, type Decision } from '../notes/decisions/read';
import { decisionKey } from '../notes/decisions/record';
import type { Feature } from '../notes/features/feature';
import { parseFeatures } from '../notes/features/read';
import { archiveName } from '../notes/file-names';
import { matchKey } from '../notes/outline/inline';
import type { Current } from '../notes/progress/current';
import type { Item } from '../notes/progress/item';
import { isStruck } from '../notes/progress/marks';
import { currentAmong, readProgress } from '../notes/progress/read';
import { notesInUse } from '../notes/state-files';
import { DEFAULT_TASK, fileOfTask, FINISHED_FOLDER, listTasks, type Task } from '../notes/task/files';
import { readStatus, type LastCheck, type Status } from '../status/status';

export interface Summary {
  /** The tasks' goals, else the project's. */
  goals: string[];
  /** These three are as the notes have them. */
  done: string[];
  open: string[];
  issues: string[];
  /** The oldest first. */
  decisions: Decision[];
  /** The features that have come to pass, and those that have regressed. */
  features: JudgedFeature[];
  allFeatures: readonly JudgedFeature[];
  check: LastCheck | undefined;
  problems: Problem[];
}

/** Without `since`: the current task, or all that the project's notes say. */
export async function summarize(project: Project, since?: string): Promise<Summary> {
  const status = await readStatus(since === undefined ? project : { ...project, task: DEFAULT_TASK }, 'whole');
  if (status.task) return summarizeTask(status, status.task);
  const past = pastOf(project, since === undefined ? null : await forkPoint(requireRepository(project), since));
  const tasks = since === undefined ? [] : [...(await listTasks(project, FINISHED_FOLDER)), ...status.tasks];
  const ofTasks = await Promise.all(tasks.map((task) => newsOfTask(project, task, past)));
  const files = notesInUse(status).map(({ file }) => file);
  const now = await withArchived(status.current, files, presentOf(project));
  const news = [...ofTasks.filter((one) => one !== undefined), newsIn(now, await notesIn(files, past))];
  const goals = news.slice(0, -1).flatMap(({ goals: own }) => own);
  const all = (list: 'done' | 'open' | 'issues'): string[] => [...new Set(news.flatMap((one) => one[list]))];
  const { decisions, isNewPass } = await stateSince(status, past);
  return {
    ...factsOf(status, isNewPass),
    goals: goals.length > 0 || since !== undefined ? goals : status.current.goal.map(({ text }) => text),
    done: all('done'),
    open: all('open'),
    issues: all('issues'),
    decisions,
  };
}

/** `status` is on the task. */
export async function summarizeTask(status: Status, task: Task): Promise<Summary> {
  const { project, journal, current } = status;
  const { decisions, isNewPass } = await stateSince(status, pastOf(project, task.base));
  const started = task.started ?? '';
  // The log is shared with the other tasks, and may be in no commit. So the journal's word counts first.
  const isOwn = ({ title, date, file }: Decision): boolean => {
    const recorded = journal?.latest('decision', decisionKey(title));
    if (recorded) return recorded.data.task === task.name && recorded.time >= started;
    return file === task.file || date === null || !started || date >= localDay(new Date(started));
  };
  const isOwnPass = (feature: JudgedFeature): boolean =>
    feature.receipt
      ? feature.receipt.time >= started &&
        [status.git?.branch ?? null, task.branch].includes(feature.receipt.branch ?? null)
      : isNewPass(feature) && !project.isPrivate;
  const news = newsIn(await withArchived(current, [task.file], presentOf(project)));
  return { ...factsOf(status, isOwnPass), ...news, decisions: decisions.filter(isOwn) };
}

async function forkPoint(repo: Repository, ref: string): Promise<string> {
  const commit = await resolveCommit(repo, ref);
  const base = commit && (await tryGit(['merge-base', commit, 'HEAD'], { cwd: repo.top }));
  if (base) return base;
  const cause = commit
    ? msg`“${ref}” has no commit in common with HEAD.`
    : msg`“${ref}” is not a commit of this repository.`;
  throw new BatonError(
    'usage',
    sentences(cause, isShallow(repo) && msg`This clone is shallow: fetch the whole history.`),
  );
}

/** Reads a state file as it is, or as it was at a commit. One that does not exist is empty. */
type Reader = (file: string) => Promise<string>;

function presentOf(project: Project): Reader {
  return async (file) => (await collectProblem([], () => readStateText(project, file)))?.text ?? '';
}

function pastOf({ repo, root, config }: Project, commit: string | null): Reader {
  return async (file) => {
    const bytes =
      repo && commit !== null && (await readBlob(repo, `${commit}:${await realPathInRepo(repo, root, file)}`));
    return bytes ? decodeLossy(bytes, encodingOf(config.encoding, file)) : '';
  };
}

type News = Pick<Summary, 'goals' | 'done' | 'open' | 'issues'>;

function newsIn(now: Current, before?: Current): News {
  const added = (list: (current: Current) => Item[]): string[] => {
    const known = new Set(before && list(before).map(({ text }) => matchKey(text)));
    return [...new Set(list(now).map(({ text }) => text))].filter((text) => !known.has(matchKey(text)));
  };
  return {
    goals: now.goal.map(({ text }) => text),
    // Baton strikes out what was dropped.
    done: added(({ done }) => done.filter(({ raw }) => !isStruck(raw))),
    open: added(({ doing, next }) => [...doing, ...next]),
    issues: added(({ issues }) => issues),
  };
}

/** Undefined if the task's notes have not changed. */
async function newsOfTask(project: Project, { name, file }: Task, past: Reader): Promise<News | undefined> {
  const present = presentOf(project);
  const [text, old] = [await present(file), await past(file)];
  if (!text || linesOf(text).join('\n') === linesOf(old).join('\n')) return undefined;
  return newsIn(await notesIn([file], present), await notesIn([old ? file : fileOfTask(name)], past));
}

async function notesIn(files: readonly string[], read: Reader): Promise<Current> {
  const notes = await Promise.all(files.map(async (file) => readProgress(file, await read(file))));
  return withArchived(currentAmong(notes), files, read);
}

async function withArchived(current: Current, files: readonly string[], read: Reader): Promise<Current> {
  const archives = await Promise.all(files.map(archiveName).map(async (file) => readProgress(file, await read(file))));
  return { ...current, done: [...archives.flatMap(({ done }) => done), ...current.done] };
}

async function stateSince(
  { decisions, features }: Status,
  past: Reader,
): Promise<{ decisions: Decision[]; isNewPass: (feature: Feature) => boolean }> {
  const known = new Set<string>();
  for (const file of new Set(decisions?.items.map((decision) => decision.file))) {
    const text = await past(file);
    const found = [
      readDecisions(file, text).items,
      decisionsInNotes(readProgress(file, text)),
      text ? [readAdr(file, text)] : [],
    ];
    for (const { title } of found.flat()) known.add(matchKey(title));
  }
  const list = features && (await past(features.file));
  const old = await collectProblem([], () =>
    Promise.resolve(features && list ? parseFeatures(features.file, list) : undefined),
  );
  const passed = new Set(old?.items.filter(({ passes }) => passes).map(({ title }) => title));
  return {
    decisions: (decisions?.newestFirst ?? [])
      .filter(({ title, superseded }) => !superseded && !known.has(matchKey(title)))
      .reverse(),
    isNewPass: ({ title }) => !passed.has(title),
  };
}

function factsOf(
  { features, check, problems }: Status,
  isNews: (feature: JudgedFeature) => boolean,
): Pick<Summary, 'features' | 'allFeatures' | 'check' | 'problems'> {
  const all = features?.items ?? [];
  const shown = all.filter(
    (feature) => feature.standing === 'regressed' || ((feature.passes || feature.marked) && isNews(feature)),
  );
  return { features: shown, allFeatures: all, check, problems };
}
